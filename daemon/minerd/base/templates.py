"""The one Jinja environment. A template is named by its path below `minerd/`.

Untrusted text enters a Markdown template through the filters `code`, `inline`, `prose` or `fenced`.
"""

from functools import cache
from typing import Any

import jinja2

from minerd.base.markdown_text import code, fenced, inline, prose
from minerd_protocol import PROMPT_MARK
from minerd_protocol._wording.comparison_text import words
from minerd_protocol._wording.formats import describe_usage, format_size, harness_name, plural
from minerd_protocol._wording.run_text import amount, speaker


def render(template: str, **values: object) -> str:
    return markdown_environment().get_template(template).render(values)


def new_environment(**options: Any) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("minerd", ""),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    environment.filters.update(
        plural=plural,
        size=format_size,
        spending=describe_usage,
        number="{:,}".format,
        amount=amount,
        harness=harness_name,
        words=words,
        speaker=speaker,
        bulleted="- {}".format,
    )
    return environment


@cache
def markdown_environment() -> jinja2.Environment:
    environment = new_environment()
    environment.globals["prompt_mark"] = PROMPT_MARK
    environment.filters.update(code=code, inline=inline, prose=prose, fenced=fenced)
    return environment
