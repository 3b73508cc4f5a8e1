"""Usage statistics that hold no content."""
