"""One reader per history format, all yielding the same entries."""
