"""A made-up harness that keeps all its sessions in one live SQLite file."""
