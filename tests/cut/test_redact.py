"""Every secret here is assembled from pieces, so that no scanner mistakes it for a real one."""

import base64
import hashlib
import json
import textwrap

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from minerd.cut.secrets.redact import placeholders, redact

HEX = hashlib.sha256(b"not a secret").hexdigest()
BASE64 = base64.b64encode(hashlib.shake_128(b"not a key").digest(300)).decode()
NOISE = "".join(filter(str.isalnum, BASE64))
OPAQUE = NOISE[100:132]
PASSWORD = "tulip" + "42"
GITHUB = "ghp" + "_" + NOISE[:36]

TOKENS = [
    ("anthropic", "sk-" + "ant-api03-" + NOISE[:95]),
    ("anthropic", "sk-" + "ant-oat01-" + NOISE[:95]),
    ("openai", "sk-" + "proj-" + NOISE[:70] + "_" + NOISE[:70]),
    ("openai", "sk-" + NOISE[:20] + "T3Blb" + "kFJ" + NOISE[:20]),
    ("openrouter", "sk-" + "or-v1-" + HEX),
    ("api-key", "sk-" + HEX[:32]),
    ("google", "AI" + "za" + NOISE[:35]),
    ("google", "ya29" + "." + NOISE[:120]),
    ("xai", "xai" + "-" + NOISE[:80]),
    ("groq", "gsk" + "_" + NOISE[:52]),
    ("huggingface", "hf" + "_" + NOISE[:34]),
    ("aws", "AK" + "IA" + NOISE[:16].upper()),
    ("azure", "abc8" + "Q~" + NOISE[:34]),
    ("github", GITHUB),
    ("github", "github" + "_pat_" + NOISE[:22] + "_" + NOISE[:59]),
    ("gitlab", "glpat" + "-" + NOISE[:20]),
    ("gitlab", "glpat" + "-" + NOISE[:34] + ".01." + HEX[:9]),
    ("slack", "xox" + "b-1234567890-1234567890-" + NOISE[:24]),
    ("stripe", "sk" + "_live_" + NOISE[:24]),
    ("npm", "npm" + "_" + NOISE[:36]),
    ("pypi", "pypi" + "-AgE" + NOISE[:120]),
    ("jwt", ".".join(["ey" + "J" + NOISE[:20], "ey" + "J" + NOISE[:40], NOISE[:43]])),
]

BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
KEY_LINES = textwrap.wrap(BASE64, 64)
KEY = "\n".join([BEGIN, *KEY_LINES, END])

PASSWORD_PLACES = [
    "DB_PASSWORD=@@",
    "export PGPASSWORD='@@' && psql",
    "SMTP_PASS=@@ node mail.js",
    '{"user": "app", "password": "@@"}',
    r"{\"password\": \"@@\"}",
    "db:\n  password: @@\n  port: 5432",
    'password = "@@"',
    'password: str = "@@"',
    "config['password'] = '@@'",
    "Server=db;User Id=sa;Password=@@;Encrypt=true",
    "login --password @@ --verbose",
    "login --db-password=@@",
    "postgres://app:@@" + "@db.internal:5432/app",
    "redis://:@@" + "@localhost",
    "curl -s -u admin:@@ https://localhost/",
    "<password>@@</password>",
    "- name: DB_PASSWORD\n  value: @@",
    "mysql -u root -p@@ shop",
    "machine localhost login app password @@",
    "https://localhost/login?user=app&password=@@&next=1",
    "密码 password: @@\n好",
]
OPAQUE_PLACES = [
    "Authorization: Bearer @@",
    "curl -H 'authorization: Basic @@' localhost",
    '{"Authorization": "token @@"}',
    'curl -H "x-api-key: @@"',
    "Ocp-Apim-Subscription-Key: @@",
    "Cookie: theme=dark; sid=@@; lang=en",
    "Set-Cookie: sid=@@; Domain=shop.example.com; HttpOnly",
    "aws_secret_access_key = @@",
    "AccountName=shop;AccountKey=@@;EndpointSuffix=core.windows.net",
    "MISTRAL_KEY=@@",
    "const client = new Client({ apiKey: '@@' });",
    "//registry.example.com/:_authToken=@@",
    "https://localhost/callback?access_token=@@&state=1",
    "https://localhost/blob?sv=2024&sig=@@",
    "https://@@" + "@localhost/repo.git",
    "deploy --token @@",
]
HARMLESS = [
    "token = get_token()",
    "max_tokens: 4096",
    "MAX_TOKEN=100000000",
    "apiKey: string",
    "password: string;",
    "password: Optional[str] = None",
    "password: SecretStr",
    "password = self.password",
    "connect(password=db_password)",
    "const token = base64Token;",
    "const secret = sha256(seed)",
    "token = tokens[0]",
    'answer = input("password: ").strip()',
    "if token == expected_token2:",
    "apiKey: process.env.OPENAI_API_KEY,",
    "API_KEY = os.environ['API_KEY']",
    "DB_PASSWORD=read_password(path)",
    "echo $GITHUB_TOKEN",
    "GH_TOKEN=$GITHUB_TOKEN gh pr list",
    "DB_PASSWORD=$(cat password.txt)",
    "token: ${{ secrets.NPM_TOKEN }}",
    "Authorization: Bearer ${token}",
    "Authorization: Bearer YOUR_API_KEY",
    "Authorization: Basic authentication is off",
    "API_KEY=<your key>",
    "API_KEY=your-api-key-here",
    "ANTHROPIC_API_KEY=sk-ant-...",
    "ghp" + "_" + "x" * 36,
    "password: ********",
    '"password": "Enter your password"',
    'credentials: "same-origin"',
    "GOOGLE_APPLICATION_CREDENTIALS=/home/dev/service2.json",
    "PWD=/home/dev/shop",
    'CACHE_KEY = "user-profile-v2"',
    'HEX_PAT = "[0-9A-Fa-f]{1,4}"',
    "SyntaxError: Unexpected token: punctuation",
    "Use the --password option to log in.",
    "docker login --password-stdin registry",
    "Reset the password: click the link in the mail.",
    "postgres://app:${DB_PASSWORD}" + "@db/app",
    "http://localhost:5173/@vite/client",
    "git@github.com:org/repo.git",
    "task-" + HEX[:32],
    f"commit {HEX[:40]}",
    f'"integrity": "sha512-{BASE64[:86]}=="',
    f'if line.startswith("{BEGIN}"): read_until("{END}")',
    "a lone surrogate \ud83d stays",
    "",
]


@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
@pytest.mark.parametrize(
    "place",
    ["use @@.", "API_KEY=@@", "Authorization: Bearer @@", r"line\n@@\n", "\x1b[32m@@\x1b[0m"],
)
def test_a_token_gets_one_placeholder_of_its_kind_wherever_it_stands(kind, token, place):
    placeholder = redact(token)

    assert placeholder.startswith(f"[redacted:{kind}:")
    assert placeholders(placeholder) == [placeholder]
    assert redact(place.replace("@@", token)) == place.replace("@@", placeholder)


@pytest.mark.parametrize(
    ("place", "secret"),
    [(place, PASSWORD) for place in PASSWORD_PLACES] + [(place, OPAQUE) for place in OPAQUE_PLACES],
    ids=PASSWORD_PLACES + OPAQUE_PLACES,
)
def test_a_secret_known_by_its_place_is_replaced_and_its_surroundings_stay(place, secret):
    [placeholder] = placeholders(redact(f"PASSWORD={secret}"))

    assert redact(place.replace("@@", secret, 1)) == place.replace("@@", placeholder, 1)


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("DB_PASSWORD={}", "p@ss(w0rd;&x"),
        ("POSTGRES_PASSWORD: {}\n", "swordfish"),
        ('passphrase = "{}"', "correct horse battery staple"),
        ('"password": "{}"', r"a\"b-ünï"),
        ("amqp://app:{}@broker", "p@ss:w0rd"),
        ("spring.datasource.password={}\n", "swordfish"),
        ("JWT_SECRET={}", "keyboardcat"),
    ],
)
def test_an_awkward_password_is_replaced_whole(place, secret):
    redacted = redact(place.format(secret))

    assert [place.format(placeholder) for placeholder in placeholders(redacted)] == [redacted]


@pytest.mark.parametrize("text", HARMLESS, ids=ascii)
def test_ordinary_code_and_prose_are_left_alone(text):
    assert redact(text) == text


def test_a_private_key_is_the_same_key_when_escaped_or_indented():
    placeholder = redact(KEY)

    assert placeholder.startswith("[redacted:private-key:")
    assert redact(json.dumps({"private_key": KEY})) == json.dumps({"private_key": placeholder})
    assert redact(json.dumps([KEY + "\n"])) == json.dumps([placeholder + "\n"])
    assert redact(textwrap.indent(KEY, "  ")) == "  " + placeholder


@pytest.mark.parametrize("line_break", ["\n", "\r\n", r"\n", "\n    ", "\n+", "\n  12\t"])
@pytest.mark.parametrize("lines", [[BEGIN, *KEY_LINES[:3]], [*KEY_LINES[2:], END]])
def test_a_private_key_that_is_cut_off_at_either_end_is_still_replaced(lines, line_break):
    redacted = redact(f"before\n{line_break.join(lines)}\nand after")

    assert redacted == f"before\n{placeholders(redacted)[0]}\nand after"


def test_a_placeholder_is_the_same_in_every_process():
    assert redact(GITHUB) == f"[redacted:github:{hashlib.sha256(GITHUB.encode()).hexdigest()[:8]}]"


def test_different_tokens_get_different_placeholders():
    text = " ".join(f"{GITHUB}{number}" for number in range(500))

    assert len(set(placeholders(redact(text)))) == 500


def test_a_placeholder_cannot_confirm_a_guess_at_a_short_password():
    guesses = "\n".join(f"PASSWORD=tulip{number}" for number in range(5000))

    assert 500 < len(set(placeholders(redact(guesses)))) <= 1024


def test_placeholders_are_listed_in_order_with_repeats():
    first, second = redact(GITHUB), redact(KEY)

    assert placeholders(f"{first} [redacted] {second} {first}") == [first, second, first]


FRAGMENTS = st.sampled_from(
    [
        *[GITHUB, TOKENS[-1][1], OPAQUE, PASSWORD, BEGIN, END, KEY_LINES[0], redact(GITHUB)],
        *["password", "PASSWORD=", "token", "--token ", "Cookie: a=", "Authorization: Bearer "],
        *["://", "curl -u a:", "mysql -p", "word", "é", r"\n", *" \n:=@\"'[]();.,-$/"],
    ]
)


@example(f"curl -u a:mysql -pmysql -p$mysql -p{OPAQUE}")
@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(FRAGMENTS, max_size=12).map("".join))
def test_redacting_twice_changes_nothing_more(text):
    assert redact(redact(text)) == redact(text)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(FRAGMENTS, max_size=6).map("".join), st.text(max_size=20))
def test_no_surroundings_hide_a_token(before, after):
    assert f" {GITHUB}" not in redact(f"{before} {GITHUB} {after}")
