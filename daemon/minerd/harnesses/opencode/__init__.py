"""The history of OpenCode: one live SQLite file for all sessions, or an export of one.

`database` reads the tables of version 1 and of version 2, and gives each message as that version
exports it. `messages` brings both forms into one, and `reader` makes entries of that.
"""
