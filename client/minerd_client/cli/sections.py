"""How `miner --help` groups the commands. One that is not named here comes last."""

SECTIONS = {
    "Every day": ("mine", "apply", "search", "stats", "rules"),
    "Getting started": ("demo", "setup", "doctor"),
    "Your history": ("sessions", "session", "projects", "sources", "preview", "archive"),
    "Results": ("report", "show", "runs", "mark", "undo", "again", "compare", "reuse", "verify"),
    "Runs at work, or stopped": ("status", "watch", "cancel", "resume", "delete", "repair"),
    "Other jobs": ("share", "research"),
    "For agents": ("mcp", "access", "prepare", "task", "finish"),
    "The daemon and the shell": ("daemon", "service", "completion"),
}
