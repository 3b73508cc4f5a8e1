"""JSON-RPC 2.0 over a Unix socket. It knows no method.

`transport` makes the private socket, and `server` admits this user's connections. A `peer` reads
and writes the lines of one connection, and `dispatch` runs each request in a task of its own.
"""
