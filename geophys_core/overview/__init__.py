"""The report: a folder of results on one page."""
