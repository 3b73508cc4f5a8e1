"""Fetches a gist's `session.html`. It blocks, and only a worker imports it."""

import io
import json
import os
import ssl
import time
from contextlib import suppress
from typing import Any

import httpx

from minerd.cut.text import shorten
from minerd.harnesses.fields import string
from minerd.share.access import Access
from minerd_protocol import VERSION
from minerd_protocol._wording.formats import format_size, plural
from minerd_protocol.errors import (
    BadConfig,
    GitHubRefused,
    MinerError,
    NoSharedSession,
    Offline,
    RateLimited,
    ShareNotFound,
)

_FILE = "session.html"
_HEADERS = {"Accept": "application/vnd.github+json", "User-Agent": f"minerd/{VERSION}"}
# Room for a gist's description, history and other files, beside the session itself.
_ENVELOPE_BYTES = 8 << 20
_COMPLAINT_BYTES = 64 << 10
_NETWORK_HINT = "Check your connection and HTTPS_PROXY, then try again."


def fetch(gist_id: str, access: Access) -> bytes:
    api = _api(access)
    with _client(api, access) as client:
        gist = _Gist(client, gist_id, access)
        file = gist.file(f"{str(api).rstrip('/')}/gists/{gist_id}")
        size = file["size"] if isinstance(file.get("size"), int) else 0
        if size > access.max_bytes:
            raise access.too_large
        if not file.get("truncated") and isinstance(file.get("content"), str):
            return string(file["content"]).encode(errors="replace")
        raw_url = string(file.get("raw_url"))
        if not raw_url.startswith(("https://", f"{api.scheme}://")):
            raise GitHubRefused(f"GitHub gave no usable address for {_FILE}.", gist.clone_hint)
        try:
            page = gist.get(raw_url, access.max_bytes)
        except (ShareNotFound, GitHubRefused) as error:
            message = f"The gist exists, but GitHub did not hand over its {_FILE}."
            raise GitHubRefused(message, gist.clone_hint, **error.details) from None
        if len(page) < size and not page.rstrip().endswith(b"</html>"):
            message = f"GitHub sent only {format_size(len(page))} of {format_size(size)}."
            raise GitHubRefused(message, gist.clone_hint)
        return page


def _api(access: Access) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        api = httpx.URL(access.api)
        if api.scheme in ("http", "https") and api.host:
            return api
    hint = "Set MINERD_GITHUB_API or github_api to one like https://api.github.com, or unset it."
    raise BadConfig("The address of GitHub's API is not an http or https URL.", hint)


def _client(api: httpx.URL, access: Access) -> httpx.Client:
    if not (access.token.isascii() and access.token.isprintable()):
        raise BadConfig("GITHUB_TOKEN holds characters that no token has.", "Mend or unset it.")

    def authorise(request: httpx.Request) -> None:
        """Runs for every request, each step of a redirect included."""
        request.headers.pop("Authorization", None)
        if access.token and (request.url.scheme, request.url.netloc) == (api.scheme, api.netloc):
            request.headers["Authorization"] = f"Bearer {access.token}"

    # httpx takes its proxy and certificates from this process, which has the daemon's variables.
    own = os.environ.copy()
    os.environ.clear()
    os.environ.update(access.network)
    try:
        return httpx.Client(
            headers=_HEADERS,
            timeout=access.timeout_seconds,
            follow_redirects=True,
            event_hooks={"request": [authorise]},
            trust_env=api.scheme == "https",  # A proxy could read the token in a plain request.
        )
    except (ImportError, ValueError, httpx.InvalidURL):
        hint = "Set HTTPS_PROXY to an http:// or https:// proxy, or unset it."
        raise BadConfig("minerd cannot use the proxy in your environment.", hint) from None
    except OSError:
        hint = "Mend or unset that variable."
        raise BadConfig("SSL_CERT_FILE names no readable certificates.", hint) from None
    finally:
        os.environ.clear()
        os.environ.update(own)


class _Gist:
    def __init__(self, client: httpx.Client, id: str, access: Access) -> None:
        self._client, self._id, self._access = client, id, access
        # GitHub promises the raw address only for files of up to ten megabytes.
        self.clone_hint = f"Clone the gist with git, and give its {_FILE} to miner share."

    def file(self, url: str) -> dict[str, Any]:
        files = _fields(self.get(url, self._access.max_bytes + _ENVELOPE_BYTES)).get("files")
        if not isinstance(files, dict):
            hint = "Check MINERD_GITHUB_API, and whether this network wants a login first."
            raise GitHubRefused(f"The answer from {httpx.URL(url).host} is not a gist.", hint)
        file = files.get(_FILE)
        if not isinstance(file, dict):
            raise NoSharedSession(
                f"The gist {self._id} has no {_FILE}.",
                "Pi's /share did not make it. If it holds an export, download that and "
                "give it to miner share.",
            )
        return file

    def get(self, url: str, limit: int) -> bytes:
        host = "GitHub"
        try:
            host = httpx.URL(url).host
            with self._client.stream("GET", url) as response:
                if not response.is_success:
                    raise self._refusal(response)
                if (body := _body(response, limit)) is None:
                    raise self._access.too_large
                return body
        except httpx.TimeoutException:
            raise Offline(
                f"{host} was silent for {self._access.timeout_seconds:g} seconds.",
                "Check your connection, or raise github_timeout_seconds in config.toml.",
            ) from None
        except (httpx.ConnectError, httpx.ProxyError) as error:
            untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            hint = "If you trust it, name its authority in SSL_CERT_FILE." if untrusted else ""
            raise Offline(f"Cannot reach {host}: {error}.", hint or _NETWORK_HINT) from None
        except (httpx.NetworkError, httpx.RemoteProtocolError, ssl.SSLError):
            raise Offline(f"The connection to {host} broke off.", _NETWORK_HINT) from None
        except (httpx.RequestError, httpx.InvalidURL) as error:
            message = f"The answer from {host} cannot be used ({type(error).__name__})."
            raise GitHubRefused(message, "Try again later.") from None

    def _refusal(self, response: httpx.Response) -> MinerError:
        status, has_token = response.status_code, bool(self._access.token)
        said = string(_fields(_body(response, _COMPLAINT_BYTES) or b"").get("message"))
        if status in (404, 410):
            hint = "Check the link. Its owner may have deleted it."
            hint += " If it opens in a browser, try without GITHUB_TOKEN." * has_token
            return ShareNotFound(f"GitHub has no gist {self._id}.", hint, status=status)
        if (seconds := _wait(response, said)) is not None:
            hint = f"Try again in {plural(-(-seconds // 60), 'minute')}"
            hint += "." if has_token else ", or set GITHUB_TOKEN, which has a higher limit."
            return RateLimited("GitHub's rate limit is used up.", hint, retryAfterSeconds=seconds)
        if has_token:
            said = said.replace(self._access.token, "…")
        said = shorten(" ".join(said.encode(errors="replace").decode().split()), 200)
        answer = f"{status} {said or response.reason_phrase}".rstrip(". ")
        if has_token and status in (401, 403):
            hint = "Renew it, or unset it: a shared session needs no token."
            return GitHubRefused(f"GitHub refused GITHUB_TOKEN ({answer}).", hint, status=status)
        return GitHubRefused(f"GitHub answered {answer}.", "Try again later.", status=status)


def _wait(response: httpx.Response, said: str) -> int | None:
    """The seconds until a rate limit ends, or None if this refusal is for another reason."""
    headers, status = response.headers, response.status_code
    spent = headers.get("x-ratelimit-remaining") == "0"
    limited = spent or "retry-after" in headers or "rate limit" in said.lower()
    if not (status == 429 or (status == 403 and limited)):
        return None
    with suppress(KeyError, ValueError):
        return max(1, int(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        if spent:
            return max(1, int(headers["x-ratelimit-reset"]) - int(time.time()))
    return 60


def _body(response: httpx.Response, limit: int) -> bytes | None:
    """None once it is over the limit. The declared length is that of the compressed bytes."""
    body = io.BytesIO()  # Unlike a bytearray, it gives up its bytes without a copy.
    for chunk in response.iter_bytes():
        body.write(chunk)
        if body.tell() > limit:
            return None
    return body.getvalue()


def _fields(body: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(body), dict):
            return value
    return {}
