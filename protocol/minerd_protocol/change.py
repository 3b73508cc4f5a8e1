"""Changes to instruction files and skills, and the rules that are in force."""
