"""How one caller reaches GitHub. The daemon may have started long before, with other variables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from minerd.base.caller import Caller
from minerd_protocol.errors import LimitExceeded

if TYPE_CHECKING:
    from minerd.base.settings import Settings


@dataclass(frozen=True)
class Access:
    api: str
    token: str = field(repr=False)
    network: Mapping[str, str] = field(repr=False)  # A proxy's address may hold a password.
    timeout_seconds: float
    max_bytes: int
    too_large: LimitExceeded

    @classmethod
    def of(cls, caller: Caller, settings: "Settings") -> "Access":
        environment = caller.environment

        def first(*names: str) -> str:
            return next(filter(None, (environment.get(name, "").strip() for name in names)), "")

        network = {
            "https_proxy": first("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"),
            "no_proxy": first("no_proxy", "NO_PROXY"),
        }
        for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
            network[name] = first(name) and str(caller.path(first(name)))
        api = (first("MINERD_GITHUB_API") or settings.github_api).rstrip("/")
        return cls(
            api,
            first("GITHUB_TOKEN"),
            {name: value for name, value in network.items() if value},
            settings.github_timeout_seconds,
            settings.max_share_bytes,
            settings.exceeded("max_share_bytes", "The shared session"),
        )
