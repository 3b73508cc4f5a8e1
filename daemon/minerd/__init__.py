"""The minerd daemon."""
