"""Whatever is pasted, only a gist's id that stood in it can reach a request. Nothing is fetched."""

import re
from pathlib import Path
from urllib.parse import unquote

from fuzz.inputs import sometimes, text
from minerd.base.caller import Caller
from minerd.share.links import resolve
from minerd_protocol.errors import BadShareLink, InvalidParams, ShareNotFound

ID = "0123456789abcdef" * 2
FORMS = ["{}", "https://pi.dev/session/#{}", "gist.github.com/ann/{}", "api.github.com/gists/{}"]
# ruff: noqa: SIM905
WORDS = [
    *"https:// pi.dev gist.github.com api.github.com radius.pi.dev example.invalid www.".split(),
    *"/session/ /gists/ / # ? & @ :80 [ ] .. %2f %61 %00 .git beef".split(),
    ID,
    "a" * 300,
]


def check(random, folder):
    caller = Caller(folder, {"HOME": str(folder)})
    link = random.choice(FORMS).format(ID)
    wrapped = random.choice(["{}", "<{}>", "({}).", " '{}'\r\n"]).format(link)
    assert resolve(wrapped, caller, allow_file=False) == ID

    at, allow_file = random.randrange(len(link) + 1), sometimes(random, 2)
    typed = text(random, WORDS)
    pasted = typed if sometimes(random, 2) else link[:at] + typed + link[at:]
    try:
        found = resolve(pasted, caller, allow_file=allow_file)
    except (BadShareLink, ShareNotFound, InvalidParams) as refusal:
        assert refusal.hint  # noqa: PT017
        return
    if isinstance(found, Path):
        assert allow_file
    else:
        assert re.fullmatch("[0-9a-f]{4,32}", found)
        assert found in unquote(re.sub(r"[\\\t\r\n]", "", pasted.lower()))
