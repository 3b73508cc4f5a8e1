"""Turns a finding into a change that an agent obeys, and tells which rules are in force."""
