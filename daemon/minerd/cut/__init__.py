"""The cut: rendered, redacted snippets and their ledger."""
