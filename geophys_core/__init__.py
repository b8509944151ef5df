"""All of GeoPhys's logic. Programs use the `geophys` package; names in here change freely."""

__version__ = "0.2.0"
