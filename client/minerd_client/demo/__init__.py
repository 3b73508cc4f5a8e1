"""The made-up history that `miner demo` mines. This package is private.

Each story in `stories/` scripts a few sessions, and `recording` writes them out as Pi would have.
"""

from minerd_client.demo.history import write_history

__all__ = ["write_history"]
