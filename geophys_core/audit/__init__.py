"""Holding a metric against a still frame and against people's votes."""
