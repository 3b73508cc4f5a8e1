"""Research in an isolated Pi child."""
