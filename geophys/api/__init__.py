"""The Python API. Each function imports the core when called, so `import geophys` is instant."""
