"""A value that one place shows to be a secret is hidden in the whole session."""

import base64
import hashlib
from urllib.parse import quote

import pytest

from minerd.cut.secrets import session as session_secrets
from minerd.cut.secrets.redact import placeholders, redact
from minerd_protocol.errors import SourceChanged
from support.history import Session

PASSWORD = "tulip" + "42x"
TOLD = f"DB_PASSWORD={PASSWORD}"
[HIDDEN] = placeholders(redact(TOLD))


@pytest.fixture(params=["held", "read again"])
def any_size(request, monkeypatch):
    if request.param == "read again":
        monkeypatch.setattr(session_secrets, "_MOST_HELD_BYTES", 1000)


@pytest.mark.parametrize("detail", ["conversation", "standard", "full"])
def test_it_is_hidden_before_and_after_the_output_that_tells(cut, detail, any_size):
    session = Session().human(f"Log in with {PASSWORD}.").assistant(f"Trying {PASSWORD}")
    session.bash(f"./login app {PASSWORD}", f"error: {PASSWORD} refused", exit_code=1)
    session.bash("cat .env", f"PORT=80\n{TOLD}\n").edit(f"{PASSWORD}.txt", "a", PASSWORD)
    session.call("type", "no", failed=True, text=f"a\n{PASSWORD}").human(f"({PASSWORD})")

    made = cut(session, detail=detail)

    assert PASSWORD not in made.everything
    assert set(placeholders(made.everything)) == {HIDDEN}
    assert made.texts[0] == f"Log in with {HIDDEN}."


def test_it_is_hidden_in_tasks_that_are_full_before_the_place_that_tells(cut, any_size):
    session = Session()
    for number in range(100):
        session.turn(f"Try {PASSWORD} on host {number}. " + "Go on. " * 30)

    made = cut(session.bash("cat .env", TOLD), tokens=2000)

    assert len(made.tasks) > 3
    assert PASSWORD not in made.everything


@pytest.mark.parametrize(
    "tell",
    [
        lambda s: s.assistant(blocks=[{"type": "thinking", "thinking": TOLD}]),
        lambda s: s.call("write", path=".env", content=TOLD),
        lambda s: s.call("connect", login={"password": PASSWORD}),
        lambda s: s.call("run", script=f"cd db\nmysql -p{PASSWORD} shop"),
        lambda s: s.bash("grep PASS .env", f"DB_\x1b[31mPASS\x1b[0mWORD={PASSWORD}\r\n"),
        lambda s: s.message("bashExecution", command="env", output=TOLD, exitCode=0),
        lambda s: s.entry("compaction", summary=TOLD),
    ],
)
def test_any_part_of_an_entry_can_tell(cut, tell):
    made = cut(tell(Session().human(PASSWORD)), detail="conversation")

    assert made.texts == [HIDDEN]


def test_an_entry_outside_the_timeframe_can_tell(cut):
    session = Session().turn(TOLD).at("2026-04-01T00:00:00Z")
    start = int(session.now.timestamp() * 1000)

    assert cut(session.human(PASSWORD), window=range(start, 1 << 62)).texts == [HIDDEN]


def test_a_copied_entry_can_tell(cut):
    parent = Session().turn(TOLD)

    assert cut(parent, parent.fork().human(PASSWORD)).texts[-1] == HIDDEN


def test_one_session_changes_nothing_in_another(cut):
    other = Session(start="2026-03-11T12:00:00Z").human(PASSWORD)

    assert cut(Session().human(TOLD), other).texts == [f"DB_PASSWORD={HIDDEN}", PASSWORD]


@pytest.mark.parametrize("word", ["postgres", "test", "admin", "development", "123456"])
def test_a_common_word_is_hidden_only_where_it_is_the_password(cut, word):
    said = f"Start {word} first."

    assert cut(Session().human(f"DB_PASSWORD={word}").human(said)).texts[1] == said


@pytest.mark.parametrize(
    "use", ["cd /srv/bookshop && ls bookshop/api bookshop_test.go", "The bookshop is down. " * 40]
)
def test_so_is_a_word_of_the_sessions_own_vocabulary(cut, use, any_size):
    told, used = cut(Session().human("DB_PASSWORD=bookshop").human(use)).texts

    assert "bookshop" not in told
    assert used == use


def test_a_word_that_is_only_a_password_is_hidden_however_often_it_is_given(cut, any_size):
    session = Session().human("It is swordfish, not swordfishes.")
    for _ in range(40):
        session.bash("PGPASSWORD=swordfish psql")

    [hidden] = placeholders(redact("PGPASSWORD=swordfish"))
    assert cut(session).texts[0] == f"It is {hidden}, not swordfishes."


def test_it_is_hidden_when_escaped_or_encoded(cut):
    password = 'tu"lip/' + "4&2"
    forms = [quote(password, safe=""), password.replace('"', '\\"')]
    forms.append(base64.b64encode(password.encode()).decode())

    said = cut(Session().human(" ".join(forms)).human(f"PASSWORD='{password}'")).texts[0]

    assert said.split() == placeholders(said)


def test_a_column_can_tell_a_password_of_words(cut):
    session = Session().human("Try grüne-tür-links.")
    session.bash("psql", " login | password\n-------+---------\n app   | grüne-tür-links\n")

    assert "tür" not in cut(session, detail="full").everything


def test_a_line_of_a_private_key_is_hidden_on_its_own(cut):
    lines = [base64.b64encode(hashlib.sha384(bytes([n])).digest()).decode() for n in range(3)]
    begin, end = (f"-----{edge} PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
    session = (
        Session().human(f"bad line: {lines[1]}").bash("cat k", "\n".join([begin, *lines, end]))
    )

    assert cut(session).texts[0].startswith("bad line: [redacted:private-key:")


def test_thousands_of_values_are_all_known(cut):
    values = [hashlib.md5(b"%d" % number).hexdigest() for number in range(5000)]
    session = Session().human(" ".join(values[::50]))
    session.bash("env", "\n".join(f"API_KEY={value}" for value in values))

    said = cut(session).texts[0]

    assert said.split() == placeholders(said)


def test_a_session_that_is_rewritten_between_its_two_readings_is_refused(
    cut, tmp_path, monkeypatch
):
    path = Session().turn("one").turn("two").write(tmp_path / "s.jsonl")
    pins = cut.pin(path)

    def rewriting(entries, reread):
        list(entries)
        path.write_bytes(path.read_bytes().replace(b"two", b"owt"))
        return str, reread()

    monkeypatch.setattr("minerd.cut.cutter.survey", rewriting)
    with pytest.raises(SourceChanged, match="was rewritten"):
        cut.pinned(pins)
