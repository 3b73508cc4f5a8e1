"""Measures redaction on real histories: what it hides there, what it misses, and what it costs.

python tests/benchmarks/redaction.py recall|alarms|cost FOLDER

`recall` also scores Kingfisher if `kingfisher_sdk` can be imported. Its scanner uses no network.
`alarms` prints what was hidden, for you to judge, so its output may hold secrets.
"""

import argparse
import random
import string
import tempfile
import time
from collections import Counter
from contextlib import nullcontext, suppress
from pathlib import Path
from unittest.mock import patch

from minerd.catalog.pins import pin
from minerd.catalog.scan import scan
from minerd.cut import cutter
from minerd.cut.render import scrubber
from minerd.cut.secrets.finders import find_secrets
from minerd.cut.secrets.redact import placeholders, redact
from minerd.cut.secrets.session import survey, text_of
from minerd.harnesses.entry import Entry
from minerd.harnesses.file import open_session

MAX_LINE_BYTES = 1 << 28
TRIES = 5

# These are apart from the cases in the tests. <P> is a password, and <K> a key.
CASES = [
    "REDIS_PASSWORD_EU_WEST=<P>",
    "export SMTP_PASSWORD_OLD='<P>'",
    "$env:SQL_PASSWORD_QA = '<P>'",
    "MAPS_API_KEY_ANDROID=<K>",
    "  webhookSecretV2: <K>",
    'val apiTokenInternal = "<K>"',
    "* __Admin password__: <P>",
    "> **Secret key**: <K>",
    "Personal access token - <K>",
    "1. API Key (sandbox) → `<K>`",
    "Wi-Fi password: <P>",
    "login: ops@shop.test / pw: <P>",
    "Your new API token:\n\n    <K>\n\nKeep it safe.",
    "client_secret: >-\n    <K>\nscope: all",
    '"apiKey":\n  "<K>",',
    "Root password\n<P>",
    "Enter password: <P>",
    "user | password\n-----+---------\nops  | <P>",
    "heroku config:set MAIL_PASSWORD=<P> -a shop",
    "yarn config set npmAuthToken <K>",
    "launchctl setenv SHOP_API_KEY <K>",
    'setx SHOP_TOKEN "<K>" /M',
    "kubectl create secret generic db --from-literal=password=<P>",
    "vault login <K>",
    'System.setProperty("javax.net.ssl.keyStorePassword", "<P>");',
    'monkeypatch.setenv("SHOP_SECRET", "<K>")',
    "localStorage.setItem('auth_token', '<K>')",
    '[Environment]::SetEnvironmentVariable("SHOP_API_KEY", "<K>", "User")',
    'DriverManager.getConnection(url, "ops", "<P>")',
    'WiFi.begin("office", "<P>");',
    "'password' => env('MAIL_PASSWORD', '<P>'),",
    'System.getenv().getOrDefault("SHOP_TOKEN", "<K>")',
    'System.get_env("SECRET_KEY_BASE") || "<K>"',
    'viper.SetDefault("db.password", "<P>")',
    ': "${ADMIN_PASSWORD:=<P>}"',
    'db_password: str = Field(default="<P>")',
    "password: \"{{ vault_pw | default('<P>') }}\"",
    "CREATE ROLE reader LOGIN PASSWORD '<P>' VALID UNTIL 'infinity';",
    "GRANT ALL ON shop.* TO ops@localhost IDENTIFIED BY '<P>';",
    "ALTER LOGIN sa WITH PASSWORD='<P>'",
    "INSERT INTO users (name, password) VALUES ('ops', '<P>');",
    "db.createUser({user: 'ops', pwd: '<P>', roles: []})",
    "wget --http-user=ops --http-password='<P>' localhost",
    "mysqldump -h db -uops -p'<P>' shop > shop.sql",
    "az login --service-principal -u app -p <K> --tenant shop",
    "gpg --batch --passphrase '<P>' -d backup.gpg",
    "java -Dspring.datasource.password=<P> -jar shop.jar",
    "xfreerdp /u:ops /p:<P> /v:desk",
    "nmcli dev wifi connect office password <P>",
    '{"Name": "/shop/prod/api-key", "Type": "SecureString", "Value": "<K>"}',
    '{"key": "client_secret", "value": "<K>", "enabled": true}',
    "{ name: 'SMTP_PASS', value: '<P>' }",
    "  - key: SESSION_SECRET\n    sync: false\n    value: <K>",
    '<setting name="ApiKey" serializeAs="String">\n  <value><K></value>',
    '<meta-data android:name="com.shop.API_KEY" android:value="<K>"/>',
    '<string name="maps_api_key" translatable="false"><K></string>',
    '<user username="ops" password="<P>" roles="manager"/>',
    '[{"name":"_s","value":"<K>","domain":"shop.test","expires":-1,"httpOnly":true}]',
    "{'domain': 'shop.test', 'expiry': 1790000000, 'name': 'u', 'secure': True, 'value': '<K>'}",
    "shop.test\tFALSE\t/app\tFALSE\t0\tremember\t<K>",
    "-H 'cookie: consent=yes; _shop=<K>'",
    "< set-cookie: __Host-s=<K>; Path=/; Secure",
    "session.cookies.set('remember_me', '<K>')",
    "mongodb+srv://ops:<P>" + "@cluster.shop.test/shop",
    "jdbc:sqlserver://db;user=ops;password=<P>;",
    "ssh in as ops, password's <P>",
    "try again with <K>",
]


def made_up(chance, place):
    """A case's text and its secret."""
    if "<K>" in place:
        letters = chance.choice(["0123456789abcdef", string.ascii_letters + string.digits])
        secret = "".join(chance.choices(letters, k=chance.choice([24, 32, 40, 64])))
        return place.replace("<K>", secret), secret
    word = chance.choice(["marmalade", "Quokka", "velvetFjord", "Nimbostratus"])
    number = chance.randrange(10, 10_000)
    noise = "".join(chance.choices(string.ascii_letters + string.digits, k=14))
    secret = chance.choice([f"{word}{number}", f"{word}{number}!", f"{word}_{number}", noise])
    return place.replace("<P>", secret), secret


def pins_of(folder):
    listings = (scan(str(path), None, MAX_LINE_BYTES) for path in sorted(folder.rglob("*.jsonl*")))
    return pin([listing for listing in listings if listing.status == "session"])


def entries_of(session):
    with open_session(session.file, MAX_LINE_BYTES) as opened:
        return list(opened.entries())


def kingfisher():
    with suppress(ImportError):
        from kingfisher_sdk import Rules, Scanner

        return Scanner(Rules(confidence="low", cache=False))
    return None


def recall(pins):
    """Each case goes between two lines of a real tool output, and its secret into a prompt."""
    chance, peer = random.Random(1), kingfisher()
    outputs = [
        entry.text
        for session in pins[::4]
        for entry in entries_of(session)
        if entry.kind == "result" and "\n" in entry.text
    ]
    hidden, missed = Counter(), Counter()
    for place in CASES * TRIES:
        case, secret = made_up(chance, place)
        lines = chance.choice(outputs).split("\n")
        lines.insert(chance.randrange(len(lines)), case)
        output, prompt = "\n".join(lines), f"It refuses {secret} now."
        entries = [Entry("human", prompt), Entry("result", output)]
        scrub, _ = survey(entries, entries.copy)
        hidden["in its place"] += secret not in scrub(output)
        hidden["in an earlier prompt"] += secret not in scrub(prompt)
        missed[place] += secret in scrub(output)
        if peer:
            hidden["by Kingfisher"] += any(secret in found.secret for found in peer.scan(output))
    for where, count in hidden.items():
        print(f"Found {where}: {count} of {len(CASES) * TRIES}")
    for place, count in (+missed).items():
        print(f"Missed {count} of {TRIES}: {place!r}")


def alarms(pins):
    values, size, in_place, everywhere = {}, 0, 0, 0
    for session in pins:
        scrub, entries = survey(entries_of(session), lambda session=session: entries_of(session))
        for data in map(text_of, entries):
            size += len(data)
            for start, end, _ in find_secrets(data):
                values.setdefault(data[start:end], data[max(0, start - 50) : end + 10])
            text = data.decode().replace("\0", "")
            before = len(placeholders(text))
            in_place += len(placeholders(redact(text))) - before
            everywhere += len(placeholders(scrub(text))) - before
    for surroundings in values.values():
        print(surroundings)
    print(f"{size / 1e6:.0f} MB of text in {len(pins)} sessions, {len(values)} distinct values")
    print(f"Hidden in {in_place} places that tell, and {everywhere - in_place} others")


def cost(pins):
    """The two ways take turns at each job, so that a busy machine slows both alike."""
    options = cutter.CutOptions(range(1 << 62), "standard", True, 28_000, MAX_LINE_BYTES, "")
    ways = {
        "Each text on its own": lambda: patch.object(
            cutter, "survey", lambda entries, _: (scrubber(True), entries)
        ),
        "Whole sessions": nullcontext,
    }
    seconds = Counter()
    for job in cutter.plan_jobs(pins, options, Path()):
        for name in sorted(ways, reverse=bool(job.number % 2)):
            with tempfile.TemporaryDirectory() as stage, ways[name]():
                job.stage, start = Path(stage), time.process_time()
                cutter.cut_sessions(job)
                seconds[name] += time.process_time() - start
    for name, taken in seconds.items():
        print(f"{name}: {taken:.1f} s of CPU")


if __name__ == "__main__":
    measures = {"recall": recall, "alarms": alarms, "cost": cost}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("folder", type=Path)
    given = parser.parse_args()
    measures[given.measure](pins_of(given.folder))
