"""A shared session as a whole, put together from the pages of `share.read`."""

import json
from collections.abc import Iterator
from typing import Any

from anyio.to_thread import run_sync

from minerd_client.async_client import AsyncClient
from minerd_client.client import Client
from minerd_protocol.share import PartName


def pages(client: Client, share_id: str, part: PartName = "document") -> Iterator[str]:
    offset: int | None = 0
    while offset is not None:
        page = client.share_read(share_id=share_id, part=part, offset=offset)
        yield page.text
        offset = page.next_offset


def read_session(client: Client, share_id: str) -> dict[str, Any]:
    """`header`, `entries`, `leafId`, `systemPrompt` and `tools` of what `share_load` loaded."""
    return _parsed(list(pages(client, share_id)))


async def read_session_async(client: AsyncClient, share_id: str) -> dict[str, Any]:
    texts: list[str] = []
    offset: int | None = 0
    while offset is not None:
        page = await client.share_read(share_id=share_id, offset=offset)
        texts.append(page.text)
        offset = page.next_offset
    return await run_sync(_parsed, texts)


def _parsed(texts: list[str]) -> dict[str, Any]:
    document: dict[str, Any] = json.loads("".join(texts))
    return document
