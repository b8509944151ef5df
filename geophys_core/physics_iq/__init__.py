"""The Physics-IQ pixel metric."""
