"""Runs: their states, folders, leases and progress from intake to summary."""
