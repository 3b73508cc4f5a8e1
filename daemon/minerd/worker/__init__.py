"""The process that a worker pool starts."""
