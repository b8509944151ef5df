"""Each task, written once for the API, the command line and the workflow."""
