"""Opening, sampling, decoding and resizing videos."""
