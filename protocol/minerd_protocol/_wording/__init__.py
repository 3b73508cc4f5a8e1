"""Results in words, alike in the terminal, the reports and an agent's tools."""
