"""Which sessions exist, and which of them a run selects."""
