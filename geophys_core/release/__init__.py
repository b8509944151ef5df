"""What the authors released: fetching it, reading it in place, and writing its layout."""
