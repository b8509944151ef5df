"""From member values to verdicts, picks and scores, in pure NumPy."""
