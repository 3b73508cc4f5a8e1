"""The tables `[prices."MODEL"]` of config.toml."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from minerd_protocol.base import Text

_Price = Annotated[float, Field(ge=0, le=1e6, strict=True)]


class OwnPrice(BaseModel):
    """US dollars for a million tokens. What is left out is as the list has it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    like: Text | None = None  # The listed model whose prices to start from.
    input: _Price | None = None
    output: _Price | None = None
    cache_read: _Price | None = None
    cache_write: _Price | None = None
    cache_write_1h: _Price | None = None
    fast: Annotated[_Price, Field(gt=0)] | None = None  # Fast service costs this many times more.


def _with_whole_names(tables: Any) -> Any:
    """Without quotes, TOML reads `[prices.gpt-5.5]` as the table `5` within `gpt-5`."""
    if not isinstance(tables, dict):
        return tables
    found = {}
    for name, table in tables.items():
        if not isinstance(table, dict):
            found[name] = table
            continue
        inner = {key: value for key, value in table.items() if isinstance(value, dict)}
        if own := {key: value for key, value in table.items() if key not in inner}:
            found[name] = own
        found |= {f"{name}.{rest}": each for rest, each in _with_whole_names(inner).items()}
    return found


OwnPrices = Annotated[dict[str, OwnPrice], BeforeValidator(_with_whole_names)]
