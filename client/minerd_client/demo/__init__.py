"""The made-up history that `miner demo` mines."""

from minerd_client.demo.history import write_history

__all__ = ["write_history"]
