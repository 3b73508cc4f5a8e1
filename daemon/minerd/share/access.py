"""How one caller reaches GitHub. The daemon may have started long before, with other variables."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from minerd.settings import Settings
from minerd_protocol.errors import LimitExceeded


@dataclass(frozen=True)
class Access:
    api: str
    token: str = field(repr=False)
    network: Mapping[str, str] = field(repr=False)  # A proxy's address may hold a password.
    settings: Settings

    @classmethod
    def of(cls, environment: Mapping[str, str], settings: Settings) -> "Access":
        def first(*names: str) -> str:
            return next(filter(None, (environment.get(name, "").strip() for name in names)), "")

        network = {
            "https_proxy": first("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"),
            "no_proxy": first("no_proxy", "NO_PROXY"),
            "SSL_CERT_FILE": first("SSL_CERT_FILE"),
            "SSL_CERT_DIR": first("SSL_CERT_DIR"),
        }
        api = (first("MINERD_GITHUB_API") or settings.github_api).rstrip("/")
        return cls(api, first("GITHUB_TOKEN"), {k: v for k, v in network.items() if v}, settings)

    @property
    def max_bytes(self) -> int:
        return self.settings.max_share_bytes

    @property
    def timeout_seconds(self) -> float:
        return self.settings.github_timeout_seconds

    def too_large(self) -> LimitExceeded:
        return self.settings.exceeded("max_share_bytes", "The shared session")
