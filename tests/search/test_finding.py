"""What a query finds, and how it is shown."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minerd_protocol.errors import InvalidParams
from support.harnesses import ClaudeCode, Codex
from support.history import Session

EVERYWHERE = {"allProjects": True}
TEXTS = [
    "The websocket reconnect test is flaky on Tuesdays",
    "Rename parseHTTPHeader and max_retry_count in src/net/socket_pool.rs",
    "データベースの接続エラーを修正してください",
    "请检查数据库连接的配置文件",
    "데이터베이스를 정리해 주세요",
    "Le café préféré de Søren à Zürich, Straße 4",
    "Сборка СНОВА падает",
    "Push it to GitHub with --no-verify, as TS2345 is harmless",
    "The authentication layer is in C++",
    "ＦＵＬＬｗｉｄｔｈ ﾃｽﾄ and de\u0301compose\u0301",
    "डेटाबेस कनेक्शन ठीक करो",
    "Reactのコンポーネントを直す",
    "⚠️Caution ahead",
]


@pytest.fixture(scope="module")
def client(shared_home):
    words = Session("/home/dev/words")
    for text in TEXTS:
        words.turn(text)
    shared_home.add(words)
    work = Session("/home/dev/work", id="work").human("Deploy the gateway")
    work.bash("kubectl rollout restart gateway", "secret chatter\nerror: quota exhausted")
    work.bash("make ship", "linker gave up", exit_code=2).edit("infra/gateway.tf", "old", "innards")
    work.call("read", "error: merely a file's content", path="notes.txt")
    work.call("web_lookup", query="ingress annotations").bash("miner search quota", "error: quota")
    work.assistant("The gateway is up.", blocks=[{"type": "thinking", "thinking": "pondering"}])
    work.human("<system-reminder>\nwhispered\n</system-reminder>\nNow the \x1b]0;x\x07 bell title")
    shared_home.add(work)
    claude = ClaudeCode("/home/dev/mixed").turn("the marmot was seen by Claude")
    claude.write(shared_home.path / ".claude/projects/mixed/a.jsonl")
    codex = Codex("/home/dev/mixed", "2026-04-10T12:00:00Z").turn("the marmot was seen by Codex")
    codex.write(shared_home.path / ".codex/sessions/rollout-a.jsonl")
    with shared_home.client() as client:
        yield client


def search(client, query, **params):
    return client.session_search(query=query, **{"selection": EVERYWHERE, **params})


def marked(hit):
    return [hit.text[start:end] for start, end in hit.marks]


@pytest.mark.parametrize(
    ("query", "text", "marks"),
    [
        ("flaky websocket", 0, ["websocket", "flaky"]),
        ('"reconnect test"', 0, ["reconnect test"]),
        ("“reconnect test”", 0, ["reconnect test"]),
        ("reconnecting TESTS", 0, ["reconnect", "test"]),
        ("why was the websocket flaky?", 0, ["websocket", "flaky"]),
        ("How did we fix the flaky websocket last time?", 0, ["websocket", "flaky"]),
        ("webso*", 0, ["websocket"]),
        ("unicorn OR tuesday", 0, ["Tuesdays"]),
        ("parseHTTPHeader", 1, ["parseHTTPHeader"]),
        ("parsehttpheader", 1, ["parseHTTPHeader"]),
        ("header", 1, ["Header"]),
        ("HttpHeader", 1, ["HTTPHeader"]),
        ("parse_http_header", 1, ["parseHTTPHeader"]),
        ("retry", 1, ["retry"]),
        ("maxRetryCount", 1, ["max_retry_count"]),
        ("net/socket_pool.rs", 1, ["net/socket_pool.rs"]),
        ("接続", 2, ["接続"]),
        ("エラー　データベース", 2, ["データベース", "エラー"]),
        ("配置", 3, ["配置"]),
        ("库", 3, ["库"]),
        ("데이터베이스", 4, ["데이터베이스"]),
        ("cafe prefere soren", 5, ["café", "préféré", "Søren"]),
        ("ZÜRICH strasse", 5, ["Zürich", "Straße"]),
        ("снова сборка", 6, ["Сборка", "СНОВА"]),
        ('"to github"', 7, ["to GitHub"]),
        ("--no-verify 2345", 7, ["no-verify", "2345"]),
        ("auth", 8, ["authentication"]),
        ("fullwidth テスト décomposé", 9, ["ＦＵＬＬｗｉｄｔｈ", "ﾃｽﾄ", "de\u0301compose\u0301"]),
        ("कनेक्शन", 10, ["कनेक्शन"]),
        ("react コンポーネント", 11, ["React", "コンポーネント"]),
        ("caution", 12, ["Caution"]),
    ],
)
def test_a_query_finds_its_text_and_marks_its_words(client, query, text, marks):
    [hit] = search(client, query).hits
    assert (hit.text, marked(hit)) == (TEXTS[text], marks)


@pytest.mark.parametrize(
    "query", ['"test reconnect"', "websocket authentication", "続接", "ts234", "pondering"]
)
def test_all_words_must_stand_in_one_passage_and_a_phrase_in_order(client, query):
    assert search(client, query).hits == []


@pytest.mark.parametrize(
    ("query", "speaker", "kind", "line"),
    [
        ("deploy", "human", "message", 2),
        ("kubectl", "tool", "command", 3),
        ("quota", "tool", "error", 4),
        ("linker", "tool", "error", 6),
        ("gateway.tf", "tool", "file", 7),
        ("ingress", "tool", "call", 11),
        ('"is up"', "assistant", "message", 15),
    ],
)
def test_each_kind_of_text_is_found_at_its_line(client, query, speaker, kind, line):
    [hit] = search(client, query).hits
    assert (hit.speaker, hit.kind, hit.line, hit.project) == (speaker, kind, line, "/home/dev/work")
    page = client.session_read(session=hit.reference, around=hit.line)
    assert page.session.source == hit.source


@pytest.mark.parametrize("word", ["chatter", "innards", "merely", "whispered"])
def test_output_file_contents_and_a_harnesss_additions_are_not_searched(client, word):
    assert search(client, word).absent == [word]


def test_speaker_harness_project_and_time_narrow_a_search(client):
    assert [hit.kind for hit in search(client, "gateway", speaker="human").hits] == ["message"]
    assert len(search(client, "gateway", speaker="tool").hits) == 2

    def harnesses(**selection):
        return sorted(hit.harness for hit in search(client, "marmot", selection=selection).hits)

    assert harnesses(projects=["mixed"]) == ["claude-code", "codex"]
    assert harnesses(projects=["mixed"], harnesses=["codex"]) == ["codex"]
    assert harnesses(projects=["mixed"], until="2026-03") == ["claude-code"]
    assert harnesses(projects=["work"]) == harnesses() == []


def test_words_of_one_cycle_come_close_when_no_passage_has_them_all(client):
    found = search(client, "gateway quota linker")
    assert (found.hits, found.absent) == ([], [])
    assert {hit.session_id for hit in found.near} == {"work"}
    assert search(client, "データベースで接続エラーが出た").near[0].text == TEXTS[2]
    assert search(client, "unicorn rainbow gateway").near == []


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from([*"\"'*()-+^:{}\\ \0の", "OR", "AND", "NOT", "NEAR", "text", "flaky"])
        | st.text(max_size=3)
    ).map("".join)
)
def test_no_query_is_an_error(client, query):
    found = search(client, query)
    assert found.total >= len(found.hits)
    assert all(hit.marks for hit in found.hits)


def test_an_overlong_query_is_refused(client):
    with pytest.raises((InvalidParams, ValueError)):
        search(client, "a " * 6000)


def test_the_command_prints_a_hit_and_the_way_there(client, shared_home):
    assert shared_home.miner("search", "quota", "--project", "work").stdout == (
        "2026-03-10 12:00  work  tool (error)  Pi\n"
        "  error: «quota» exhausted\n"
        "  miner session work --around 4\n"
        "\n"
        "1 hit, in 1 session. Searched 1 session of /home/dev/work.\n"
    )
    [hit] = shared_home.json("search", "--all-projects", "--no-verify")["hits"]
    assert hit.keys() >= {"sessionId", "source", "line", "speaker", "timestamp", "project", "text"}
    assert shared_home.json("search", "flaky", "test reconnect", "--all-projects")["hits"] == []
    assert "--all-projects" in shared_home.miner("search", "x", "--all-project", status=2).stderr


def test_a_terminal_gets_colour_and_none_of_the_historys_escapes(client, shared_home):
    shown = shared_home.terminal("search", "bell", "--all-projects").read()
    assert "\x1b[1mbell\x1b[0m" in shown
    assert "\\x1b]0;x\\x07" in shown
    assert "\x07" not in shown
