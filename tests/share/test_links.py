import pytest

from minerd.base.caller import Caller
from minerd.share.links import resolve
from minerd_protocol.errors import BadShareLink, ShareNotFound

ID = "0123456789abcdef0123456789abcdef"
HOSTS = ("pi.dev", "buildwithpi.ai", "buildwithpi.com", "shittycodingagent.ai")


@pytest.fixture
def caller(tmp_path):
    return Caller(tmp_path, {})


@pytest.mark.parametrize(
    "link",
    [
        *(f"https://{host}/session/{mark}{ID}" for host in HOSTS for mark in "?#"),
        ID,
        f"#{ID}",
        f" {ID.upper()}\n",
        f"pi.dev/session#{ID}",
        f"https://pi.dev/session/\\#{ID}",
        f"<https://www.pi.dev/session/#{ID}>.",
        f"https://pi.dev/session/#{ID}&leafId=aaaa1111&targetId=bbbb2222",
        f"https://pi.dev/session/?leafId=aaaa1111&{ID}=",
        f"https://pi.dev/session/?utm_source=chat#{ID}/session.html",
        f"https://gist.github.com/{ID}",
        f"https://gist.github.com/{ID}.git",
        f"https://gist.github.com/{ID}/{'f' * 40}",
        f"https://gist.github.com/decaf/{ID}/revisions#file-session-html",
        f"https://gist.githubusercontent.com/dev/{ID}/raw/{'f' * 40}/session.html",
        f"https://api.github.com/gists/{ID}",
    ],
)
def test_a_link_in_any_form_gives_its_id(link, caller):
    assert resolve(link, caller, allow_file=True) == ID


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("https://radius.pi.dev/artifacts/a1b2c3", "shared through Radius"),
        ("https://pi.dev/session/", "holds no gist id"),
        ("https://pi.dev/session/#../../user", "holds no gist id"),
        ("https://gist.github.com/someone", "holds no gist id"),
        (f"https://pi.dev.example/session/#{ID}", "not to a gist"),
        (f"https://pi.dev@other.example/session/#{ID}", "not to a gist"),
        ("https://[broken", "not to a gist"),
        ("#", "no link"),
        ("", "no link"),
    ],
)
def test_what_names_no_gist_is_refused_with_the_cause(link, cause, caller):
    with pytest.raises(BadShareLink, match=cause):
        resolve(link, caller, allow_file=True)


def test_a_file_is_taken_only_where_files_are_allowed(caller, tmp_path):
    for name in ("export (1).html", "cafe", ID):
        (tmp_path / name).touch()
    assert resolve("export (1).html", caller, allow_file=True) == tmp_path / "export (1).html"
    assert resolve("cafe", caller, allow_file=True) == tmp_path / "cafe"
    assert resolve(ID, caller, allow_file=True) == ID
    with pytest.raises(BadShareLink):
        resolve("export (1).html", caller, allow_file=False)
    with pytest.raises(ShareNotFound, match="no file"):
        resolve("x" * 5000, caller, allow_file=True)
