"""Tasks, findings, the checks on them, the analysts and the reports."""
