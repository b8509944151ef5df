"""Folders and lists, turned into the videos of a job."""
