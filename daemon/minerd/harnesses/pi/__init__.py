"""The history format of Pi and its forks."""
