"""A secret with a telling name is found however the two are written, and nothing else is."""

import base64
import hashlib
import json

import pytest

from minerd.cut.secrets.redact import placeholders, redact

PASSWORD = "tulip" + "42"
WORD = "sword" + "fish"
UNUSUAL = ["red-barn-door", "red_barn_door", "red.barn.door", "Türklinke", "ёлочка7!"]
OPAQUE = base64.b64encode(hashlib.sha256(b"no").digest(), b"aZ").decode()[:32]

# Here even a plain word is the password.
CERTAIN = [
    "DB_PASSWORD_PROD=@@",
    "DB_PASSWORD_2=@@ make",
    'dbPasswordStaging = "@@"',
    "spring.datasource.password.prod=@@\n",
    "**Password:** `@@`",
    "password: “@@”",
    "DB_PASSWORD=‘@@’ make",
    "password: |\n  @@\nport: 1",
    'const password =\n    "@@";',
    'const password: string = "@@";',
    'char wifi_password[] = "@@";',
    'password = SecretStr("@@")',
    'password := []byte("@@")',
    "ENV DB_PASSWORD @@",
    '#define WIFI_PASSWORD "@@"',
    "set -gx PGPASSWORD @@",
    "npm config set //localhost/:_password @@",
    'dotnet user-secrets set "Db:Password" "@@"',
    "gh secret set DB_PASSWORD --body @@",
    "aws ssm put-parameter --name /shop/db_password --type SecureString --value @@",
    "define('DB_PASSWORD', '@@');",
    'os.Setenv("DB_PASSWORD", "@@")',
    'props.put("password",\n    "@@");',
    "await page.fill('input[name=\"password\"]', '@@')",
    "await page.getByLabel('Password').fill('@@')",
    'source.setPassword("@@");',
    'run(["login", "--password", "@@"])',
    'os.getenv("DB_PASSWORD", "@@")',
    'os.environ.get("DB_PASSWORD", default="@@")',
    'os.getenv("DB_PASSWORD") or "@@"',
    'password = os.getenv("DBP", "@@")',
    "process.env.DB_PASSWORD || '@@'",
    'const password = options.given ?? "@@";',
    'env::var("DB_PASSWORD").unwrap_or_else(|_| "@@".into())',
    'ENV.fetch("DB_PASSWORD") { "@@" }',
    'parser.add_argument("--password", type=str, default="@@")',
    "POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-@@}",
    "password: ${DB_PASSWORD:@@}",
    'variable "db_password" {\n  type = string\n  default = "@@"\n}',
    "CREATE USER app WITH PASSWORD '@@';",
    "alter role app login password '@@';",
    "psql -c \"ALTER USER app ENCRYPTED PASSWORD '@@'\"",
    "CREATE USER 'app'@'%' IDENTIFIED BY '@@';",
    "alter user app identified with mysql_native_password by '@@';",
    "CREATE USER app IDENTIFIED BY @@;",
    "CREATE LOGIN app WITH PASSWORD = N'@@';",
    "SET PASSWORD FOR 'app'@'%' = '@@';",
    "login --password @@",
    "login --password=@@ shop",
    "keytool -list -storepass @@ -v",
    "docker login -u app -p @@ localhost",
    "redis-cli -h db -a @@ ping",
    "mongosh -u app \\\n  -p '@@'",
    "sqlcmd -S db -U sa -P @@",
    "ldapsearch -x -D cn=admin -w @@",
    "htpasswd -bc .htpasswd app @@",
    "openssl pkcs12 -export -passout pass:@@",
    "smbclient //db/share -U app%@@",
    "echo '@@' | docker login --password-stdin",
    "echo @@ | sudo -S make install",
    "echo 'app:@@' | chpasswd",
    'ConvertTo-SecureString "@@" -AsPlainText',
    'get(url, auth=("app", "@@"))',
    "app:@@" + "@tcp(db:3306)/shop",
    "db:5432:shop:app:@@",
    "requirepass @@",
    'password: str = Field(default="@@")',
    "password: {{ given | default('@@') }}",
    'getConnection(url, "app", "@@")',
    "xfreerdp /u:app /p:@@",
    '<string name="db_password" formatted="false">@@</string>',
    '{"name": "DB_PASSWORD", "value": "@@"}',
    '[{"name": "PORT", "value": "8080"}, {"value": "@@", "name": "DB_PASSWORD"}]',
    '{\n  "key": "password",\n  "type": "secret",\n  "value": "@@"\n}',
    r"{\"name\":\"DB_PASSWORD\",\"value\":\"@@\"}",
    "ParameterKey=DbPassword,ParameterValue=@@",
    "- name: HOST\n  value: database\n- name: DB_PASSWORD_PROD\n  value: '@@'",
    '<add key="DbPassword" value="@@" />',
    '<property name="connection.password">@@</property>',
    "<name>db.password</name>\n<value>@@</value>",
    "<key>Password</key>\n<string>@@</string>",
    "<db:AdminPassword><![CDATA[@@]]></db:AdminPassword>",
]
# Here the value has to look made up.
LIKELY = [
    "DB_PASSWORD_BILLING=@@",
    "Password (staging): @@",
    "the password for the admin user: @@",
    "**Password**: **@@**",
    "Password:\n@@\n",
    "Password:\n\n```\n@@\n```",
    "     7\tpassword:\n     8\t  @@\n",
    "## Password\n\n@@\n",
    "| Password | @@ |",
    "The password is @@.",
    "I changed the password to `@@`",
    "tool login password @@",
    'auth: { user: "app", pass: "@@" }',
    '[("user", "app"), ("password", "@@")]',
    "ldap.bind.password.blue = @@",
    "<td>Password</td>\n<td>@@</td>",
    "the password is\n@@",
    'firstOf(getenv("DB_PASSWORD"), "@@")',
    "lookup('env', 'DB_PASSWORD') | default('@@')",
    "keytar.setPassword('shop', 'app', '@@')",
    '{"variable": "DB_PASSWORD", "val": "@@"}',
    "lftp -u app,@@ localhost",
    "Passwort: @@",
    "user: app, pw: @@",
    "密码：@@，谢谢",
]
OF_KEYS = [
    "**API key (live)**\n`@@`",
    "API key:\N{NO-BREAK SPACE}@@",
    "the API key is “@@”, so use it",
    "API key: @@",
    "- **API Key:** `@@`",
    "Client secret = @@",
    "Access token (read only): @@",
    "API_KEY_2=@@",
    "CURSOR_API_KEY=@@",
    "GROUP_TOKEN=@@",
    "AZURE_STORAGE_KEY=@@",
    "STRIPE_KEY_LIVE=@@",
    "GITHUB_TOKEN_FOR_RELEASES=@@",
    'const mapsKey = "@@"',
    "Here is my api key:\n\n@@",
    "use the token @@ for it",
    "aws configure set aws_secret_access_key @@",
    'headers.set("X-Api-Key", "@@")',
    'getenv("API_KEY", "@@")',
    '{"name": "X-Auth-Token", "value": "@@"}',
    "<ClientSecret>@@</ClientSecret>",
    "PHPSESSID=@@",
    "API\N{NO-BREAK SPACE}key\N{THIN SPACE}: @@",
    "Here is the API key for the shop, keep it safe: @@",
    "User name,Secret access key\napp,@@",
    "| Env | API key |\n|---|---|\n| dev | none |\n| live | @@ |",
    "| `API_KEY` | Opens the shop | @@ |",
    "API_KEY,@@",
    "INSERT INTO clients (id, api_key) VALUES (1, '@@')",
    '{"header": "X-Api-Key", "value": "@@"}',
    '{"origins": [{"localStorage": [{"name": "auth_token", "value": "@@"}]}]}',
    "vault login @@",
    "use this key for the maps: @@",
    "storage.account.key = @@",
]
# Here words that are joined in any way are the password, and so are letters outside ASCII.
OF_WORDS = [
    "DB_PASSWORD_PROD = @@",
    "MAIL_PASSWORD_MARKETING=@@ make",
    "[db]\npassword = @@  # until May\nport = 1",
    "    12\tsmtp_password = @@\n",
    "  db_password: @@\n",
    "App password: @@",
    "Test DB password = @@",
    "helm install --set auth.rootPassword=@@",
    "Passwort: @@",
    "psql 'user=app password=@@ dbname=shop'",
    "login --password @@ --force",
    "My password is @@, try it.",
    "| Password | @@ |",
    "DB_PASSWORD\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}@@",
    "\ufeffMot de passe\N{NARROW NO-BREAK SPACE}: @@\N{ZERO WIDTH SPACE}\n\N{EM SPACE}",
    "PASSWORD\N{FULLWIDTH EQUALS SIGN}\N{IDEOGRAPHIC SPACE}@@",
]
COLUMNS = [
    "| Host | User | **Password** |\n|:--|---|---|\n| mq | app | - |\n| db | app | `@@` |\nDone",
    "     1\t| User | Password |\n     2\t|---|---|\n     3\t| app | @@ |\n",
    " id | login | password\n----+-------+---------\n  1 | app   | @@\n(1 row)",
    "+----+\n| password | user |\n+----+\n| @@ | app |\n+----+",
    "┌──┬──┐\n│ user │ password │\n├──┼──┤\n│ app │ @@ │\n└──┴──┘",
    "id|login|password\n1|app|@@",
    'name,url,username,password,note\n"Shop, old",shop.test,app,@@,\n',
    '"login";"password"\r\n"app";"@@"\r\n',
    "user\tpassword\trole\napp\t@@\tadmin",
    "USER    PASSWORD    ROLE\napp     @@    admin",
    "INSERT INTO users (name, seen, password) VALUES ('O''Neil, A', now(), '@@');",
    "insert into `users`(`password`,`id`)\nvalues\n  (NULL,1),\n  (md5('@@'),2);",
    "COPY public.users (id, password) FROM stdin;\n1\t\\N\n2\t@@\n\\.",
]
COOKIE = {"domain": ".shop.test", "hostOnly": False, "name": "li", "path": "/", "value": "@@"}
COOKIES = [
    json.dumps([COOKIE, {**COOKIE, "name": "lang", "value": "en-GB"}], indent=4),
    json.dumps(json.dumps([COOKIE])),
    repr([COOKIE]),
    json.dumps({"partitionKey": {"site": "x"}, "sameSite": "lax", "value": "@@"}),
    json.dumps({"name": "li", "value": "@@", "domain": "shop.test", "path": "/"}),
    json.dumps({"Host raw": "https://shop.test/", "Name raw": "li", "Content raw": "@@"}),
    json.dumps({"cookies": [{"name": "li", "value": "@@"}]}),
    json.dumps({"Request Cookies": {"zone": "America/New_York", "li": "@@"}}),
    "cookies = {\n    'li': '@@',\n}",
    "#HttpOnly_.shop.test\tTRUE\t/\tTRUE\t1790000000\tli\t@@\n",
    ".shop.test    TRUE    /    FALSE    0    li    @@",
    "li\t@@\t.shop.test\t/\t2027-01-01T00:00:00.000Z\t34\t✓",
    "li\t@@\tshop.test\t/\tSession\t34",
    "jar.cookies.set('li', '@@')",
    "theme=dark; li=@@; lang=en",
    'document.cookie = "li=@@; path=/"',
    "curl localhost -b 'a=1; li=@@'",
    'Cookie: a="b"; li="@@"',
    'Cookie: state={"seen":0}; when=Tue May 5; cart[0]=1; li=@@',
    "cookie\nli=@@",
    "'set-cookie': [\n  'li=@@; Path=/; HttpOnly'\n]",
    '{"name": "Cookie", "value": "a=1; li=@@"}',
    'headers.set("Cookie", "li=@@")',
    'curl localhost ^\n  -b ^"a=1; li=@@^" ^\n',
    '$jar.Cookies.Add((New-Object System.Net.Cookie("li", "@@", "/", "shop.test")))',
    "Cookie(version=0, name='li', value='@@', port=None)",
    'shop.test\tFALSE\t/\tTRUE\t0\tli\t"@@"',
    "shop.test\tFALSE\t/\tTRUE\t\tli\t@@\nshop.test\tFALSE\t/\tTRUE\t\tempty\t\nshop2024.test",
    'li\t"@@"\t.shop.test\t/\t2027-01-01T00:00:00.000Z\t36\t✓\t✓\tLax\t\t\tMedium\t',
    "li\t@@\tshop.test\t/\t会话\t34\t✓",
]
HARMLESS = [
    "PASSWORD_MIN_LENGTH=1024",
    "DB_PASSWORD_FILE=secrets2",
    "PASSWORD_RESET_SUBJECT=Welcome",
    'token_type: "bearer2024"',
    "TOKEN_EXPIRES=2026-01-01T00:00:00Z",
    f"API_KEY_ID={OPAQUE}",
    f'publicKey: "{OPAQUE}"',
    f'"nextPageToken": "{OPAQUE}"',
    f'"session_id": "{OPAQUE}"',
    'modelKey: "claude-3-5-sonnet-20241022"',
    "src/token.go:12:func2Parse",
    "--- PASS: TestLogin2 (0.00s)",
    "DB_PASSWORD=\nDB_PORT=5432",
    "password:\n  minLength: 12",
    "Password:\nSorry, try again.",
    "if not password:\n    return None",
    "API key: required",
    "**API key:** see the dashboard",
    "The password is hashed with argon2id.",
    "The password is sha256 encoded.",
    "Make the password 12-character at least",
    "Set the password manually",
    "set GITHUB_TOKEN explicitly",
    "| password | string | yes |",
    'fields = ["password", "address1", "city"]',
    'zip(("password", "username"), row)',
    'getSecret("db-prod-2024")',
    'os.getenv("API_KEY", "")',
    'os.getenv("API_KEY", "your-key-here")',
    "${API_KEY:?missing}",
    "${GITHUB_TOKEN:-$GH_TOKEN}",
    "${TOKEN:0:8}",
    "CREATE USER app WITH PASSWORD '${DB_PASSWORD}';",
    "Users are identified by email.",
    "docker run -p 8080:80 shop && mkdir -p build/out",
    "mysql -u root -p shop",
    "Pass it with `--password flag`",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: {}\n- name: HOST\n  value: database",
    '[{"name": "HOST", "value": "database"}, {"name": "password", "type": "text"}]',
    '<label for="password">Passwort</label>',
    '{"domain": "shop.test", "name": "www", "value": "203.0.113.200"}',
    "this.secret = toUint8Array(secret);",
    "exports.signingKey = HttpApiKeyAuthSigner;",
    'const X_AUTH_V2_TOKEN = "x-auth-v2-token";',
    "a=5,TOKEN_BYTES=1<<20;function f(){}",
    "user_pass = '%s:%s' % pair",
    'kind: "NAME" || "PASSWORD" || "PHONE"',
    "await read.password('Password:')",
    "| lint | PASS | 333/4180ms |",
    "Use `all_must_pass` or `any`.",
    f"a=1; base={hashlib.sha1(b'').hexdigest()}; b=2",
    "Cookie: theme=dark; zone=Europe/Amsterdam",
    "send(\n    cookies=merged_cookies,\n    hooks=merge_hooks(a, b),\n)",
    "def log_in():\n    password = typed_text\n",
    "DB_PASSWORD = settings.database.password",
    "DB_PASSWORD = read_from_vault()",
    "PASSWORD = first if given else second",
    "    password: SecretStr\n",
    "    password: Password\n",
    "    Password: typedText,",
    "AUTH_PASSWORD_HASHER=scrypt-with-salt",
    "SECRET_NAME=shop-database-login",
    "secretName: shop-tls-cert",
    "existingSecret: shop-database-login",
    "  token: color-brand-primary",
    "  id-token: write-only",
    "Password: auto-generated",
    "Passphrase: leave it empty for none",
    "The password is end-to-end encrypted.",
    '"password": "Contraseña"',
    "密码：至少8位",
    "El password está vacío.",
    "| Field | Type |\n|---|---|\n| password | string |\n| address1 | string |",
    "| Method | Password | Token |\n|---|---|---|\n| SSH | Prompted | ed25519 |",
    "| Secret | Used by |\n|---|---|\n| `NPM_TOKEN` | release |",
    "| User | Password |\n|---|---|\n| app | (see the vault) |\n| ci | $CI_PASSWORD |",
    "model,input_tokens,output_tokens\nlarge-2,120000,4500",
    "import { user,password,host } from 'a'\nimport { first1,second2,third3 } from 'b'",
    "INSERT INTO users (name, password) VALUES ($1, $2), (?, ?), (:name, :password)",
    "INSERT INTO users (name, password) VALUES ('%s', '%s')",
    "The token was fixed in commit: " + hashlib.sha1(b"").hexdigest(),
    "The password check moved to a new module:\n\nlogin_v2",
    "Add password rules for these:\n\noauth2-proxy",
    "Login: localhost:8080",
    "secret: cluster-dashboard",
    "auth.token.ts:12:func2Parse",
    'connect(getenv("DB_PASSWORD"), "bookshop")',
    "The key is to use base64url2 here",
    'const PASSWORD_RESET = "reset-requested"',
    "must_pass     # all of them\nmean_above_half   # or this",
    "| Test | Pass |\n|---|---|\n| one | partial2 |",
    "token = b64encode(pair).decode()",
    "    password: bytes\n",
]


@pytest.mark.parametrize(
    ("place", "secret"),
    [(place, WORD) for place in CERTAIN]
    + [(place, PASSWORD) for place in CERTAIN + LIKELY + COLUMNS]
    + [(place, secret) for place in OF_WORDS for secret in UNUSUAL]
    + [(place, "ёлочка") for place in COLUMNS]
    + [(place, OPAQUE) for place in OF_KEYS + COOKIES],
    ids=ascii,
)
def test_the_value_is_replaced_and_all_else_stays(place, secret):
    [placeholder] = placeholders(redact(f"PASSWORD={secret}"))
    redacted = place.replace("@@", placeholder)

    assert redact(place.replace("@@", secret)) == redacted
    assert redact(redacted) == redacted


@pytest.mark.parametrize("text", HARMLESS, ids=ascii)
def test_what_only_looks_like_it_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize("place", ["API_KEY=@@ make", "token: @@.", "Token:\n@@\n", 'token="@@"'])
def test_a_long_value_is_replaced_whole(place):
    redacted = redact(place.replace("@@", OPAQUE * 100))

    assert [place.replace("@@", found) for found in placeholders(redacted)] == [redacted]


@pytest.mark.parametrize("place", ["DB_PASSWORD = @@\nPORT = 1", "Passphrase: @@"])
@pytest.mark.parametrize("gap", [" ", "\N{NO-BREAK SPACE}"])
def test_a_phrase_with_spaces_is_replaced_whole(place, gap):
    redacted = redact(place.replace("@@", gap.join(["red", "barn", "door"])))

    assert [place.replace("@@", found) for found in placeholders(redacted)] == [redacted]


def test_a_key_without_digits_is_known_after_a_prefix_of_words():
    assert placeholders(redact("SHOP_KEY=shop_live_server_" + "qWeRtZuIoPaSdFgH"))


def test_a_secret_is_found_at_the_end_of_a_long_word_full_of_names():
    text = "token=" * 5000 + f"&password={PASSWORD}"

    assert PASSWORD not in redact(text)
