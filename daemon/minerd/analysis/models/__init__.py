"""The analysts that the daemon drives through a child process: `pi` and `command`."""
