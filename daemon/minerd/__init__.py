"""The minerd daemon. Nothing in this package is public.

Each subpackage is a stage or a service, and imports only those below it. `docs/architecture.md`
lists them in order, defines the words, and follows one entry from its file to the report.
"""
