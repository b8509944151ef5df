"""The cache: content identity, HDF5 stores, what is missing, and filling it."""
