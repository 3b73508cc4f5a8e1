"""What may name a run. Clients check it as it is typed; the daemon checks it again."""

from minerd_protocol.errors import InvalidParams

_NAME_BYTES = 200


def check_name(name: str) -> str:
    name = name.strip()
    if (
        not 0 < len(name.encode()) <= _NAME_BYTES
        or name.startswith(".")
        or not name.isprintable()
        or {"/", "\\"} & set(name)
    ):
        hint = (
            f"Use at most {_NAME_BYTES} bytes, with no slash, nothing invisible and no leading dot."
        )
        raise InvalidParams(f"{name!r} cannot name a run's folder.", hint)
    return name
