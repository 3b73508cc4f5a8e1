"""What the daemon and its clients agree on. Importing the package loads no third-party library."""

VERSION = "0.1.0"
PROTOCOL_VERSION = 1

# The first line of every prompt that minerd writes. A session that starts with it is never mined.
PROMPT_MARK = "This prompt was written by minerd."
