"""Renders HTML templates. Every value is escaped, and nothing in one is ever parsed as markup."""

import base64
import hashlib
import re
from collections.abc import Collection, Mapping
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup, escape

from minerd.base.templates import new_environment
from minerd.cut.text import shorten
from minerd.publish.answer import with_references
from minerd_protocol._wording import comparison_text
from minerd_protocol._wording.formats import printable

_CODE = re.compile(r"`([^`\n]+)`")


def render_html(template: str, **values: object) -> str:
    style, script = _asset("report.css"), _asset("report.js")
    # Even markup that slipped through could load nothing, run nothing and send nothing.
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    own = {"style": Markup(style), "script": Markup(script), "policy": Markup(policy)}
    return (
        html_environment().get_template(f"publish/templates/report/{template}").render(values | own)
    )


def anchor(finding_id: str) -> str:
    return finding_id.replace("/", "-")


def _asset(name: str) -> str:
    return files("minerd.publish").joinpath("templates", "report", name).read_text("utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _worded(text: str, limit: int = 2000) -> Markup:
    """An analyst's words. Code spans are set as code."""
    escaped = str(escape(printable(shorten(text, limit))))
    return Markup(_CODE.sub(r"<code>\1</code>", escaped))


def _linked(text: str, references: Mapping[str, str], on_page: Collection[str]) -> Markup:
    """A paragraph of the answer, in which a reference to a finding leads to its card."""

    def link(id: str) -> str:
        # Shortening may have left only the start of an id.
        words = str(escape(printable(references.get(id, ""))))
        return f'<a href="#{anchor(id)}">{words}</a>' if id in on_page else words

    text = text.replace("**", "")
    return Markup(with_references(str(_worded(text, len(text))), link))


def _shown(value: object) -> object:
    return printable(value) if type(value) is str else value


@cache
def html_environment() -> jinja2.Environment:
    environment = new_environment(autoescape=True, finalize=_shown)
    environment.globals["comparison_text"] = comparison_text
    environment.filters.update(anchor=anchor, worded=_worded, linked=_linked, shorten=shorten)
    return environment
