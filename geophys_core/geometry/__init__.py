"""From a store to signals and member values, in pure NumPy."""
