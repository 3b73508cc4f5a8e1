"""The socket, JSON-RPC framing and dispatch, and one handler module per method family."""
