"""What the daemon and its clients agree on. Importing the package loads no third-party library.

Each public module is a family, and declares its models, its methods and its agent tools together.
`make docs` gathers them into `methods`, `tools` and the names that this package exports: every
model and every error, loaded on first use. A module whose name starts with `_` is private.
"""

from typing import TYPE_CHECKING

VERSION = "0.2.0"
PROTOCOL_VERSION = 1

# The first line of every prompt that minerd writes. A session that starts with it is never mined.
PROMPT_MARK = "This prompt was written by minerd."

if TYPE_CHECKING:
    from minerd_protocol._exports import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        # Importing a submodule looks its name up here first, which must stay cheap.
        if name[:1].isupper() or name == "__all__":
            modules = import_module(f"{__name__}._exports").MODULES
            if name == "__all__":
                return sorted([*modules, "PROMPT_MARK", "PROTOCOL_VERSION", "VERSION"])
            if name in modules:
                return getattr(import_module(modules[name]), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__getattr__("__all__")})
