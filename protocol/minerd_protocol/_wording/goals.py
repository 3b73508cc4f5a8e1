"""The goal of a user who names none."""

STANDING_GOAL = "What do I keep correcting or repeating, and what should become a rule or a skill?"
