"""Worker pools and process identity."""
