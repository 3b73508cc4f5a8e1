"""What secrets look like, as RE2 patterns over UTF-8 bytes.

Lengths are lower bounds: vendors lengthen their tokens, and output is often cut off.
"""

# In text that is still escaped, the end of `\n`, `\x00`, `%3D` or a colour hides a word boundary.
_START = r"(?:\b|\\[nrt]|\\x[0-9a-f]{2}|%[0-9A-F]{2}|\[[0-9;]{0,12}m)"

_VENDOR_FORMATS = {
    "anthropic": r"sk-ant-[a-z]{2,8}\d\d-[\w-]{16}",
    "openrouter": r"sk-or-v\d-[0-9a-f]{20}",
    "openai": r"sk-(?:proj|svcacct|admin|None)-[\w-]{20}|sk-[[:alnum:]]{20}T3BlbkFJ",
    # DeepSeek, Moonshot, Alibaba and many gateways copied OpenAI's first format.
    "api-key": r"sk-(?:[a-z]{2,8}-)?[[:alnum:]]{28}",
    "google": r"AIza[\w-]{30}|GOCSPX-[\w-]{20}|ya29\.(?:\w\.)?[\w-]{20}|1//0[\w-]{40}"
    r"|AQ\.Ab8[\w-]{40}",
    "xai": r"xai-[[:alnum:]]{32}",
    "groq": r"gsk_[[:alnum:]]{32}",
    "cerebras": r"csk-[a-z0-9]{32}",
    "perplexity": r"pplx-[[:alnum:]]{32}",
    "replicate": r"r8_[[:alnum:]]{32}",
    "nvidia": r"nvapi-[\w-]{40}",
    "huggingface": r"(?:hf|api_org)_[[:alnum:]]{30}",
    "langsmith": r"lsv2_(?:pt|sk)_[0-9a-f]{32}",
    "aws": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b|(?:ABSK|bedrock-api-key-)[\w+/]{60,}=*",
    "azure": r"[\w~.]{3}\dQ~[\w~.-]{30,}[\w~-]",
    "digitalocean": r"do[opr]_v1_[0-9a-f]{40}",
    "vault": r"hv[sbr]\.[\w-]{24}",
    "tailscale": r"tskey-[a-z]{3,8}-[\w-]{20}",
    "supabase": r"sbp_[0-9a-f]{40}|sb_secret_[\w-]{20}",
    "github": r"gh[pousr]_[[:alnum:]]{20}|github_pat_[[:alnum:]]{20}",
    "gitlab": r"gl(?:pat|oas|dt|ffct|rtr?|cbt|ptt|ft|imt|agent|soat)-[\w-]{20,}"
    r"(?:\.\w\w(?:\.?\w{7,}))?",
    "atlassian": r"AT[AC]TT3[\w=-]{40,}",
    "slack": r"(?:xoxe\.)?(?:xox[abcdeprs]|xapp)-\d[\w-]{16}",
    "stripe": r"[sr]k_(?:live|test|prod)_[[:alnum:]]{16}|whsec_[[:alnum:]]{24}",
    "sendgrid": r"SG\.[\w-]{20,24}\.[\w-]{30}",
    "shopify": r"shp(?:at|ca|pa|ss)_[0-9a-f]{32}",
    "linear": r"lin_api_[[:alnum:]]{32}",
    "notion": r"ntn_[[:alnum:]]{40}",
    "telegram": r"(?:bot)?\d{8,10}:AA[\w-]{32}",
    "npm": r"npm_[[:alnum:]]{30}",
    "pypi": r"pypi-AgE[\w-]{40}",
    "rubygems": r"rubygems_[0-9a-f]{40}",
    "docker": r"dckr_[op]at_[\w-]{20}",
    "age": r"AGE-SECRET-KEY-1[A-Z0-9]{40}",
    "onepassword": r"ops_eyJ[\w+/=-]{60,}|A3-[A-Z0-9]{6}-[A-Z0-9]{6,11}(?:-[A-Z0-9]{5}){3}",
    "airtable": r"pat[[:alnum:]]{14}\.[0-9a-f]{60}",
    "artifactory": r"AKCp[[:alnum:]]{60}|cmVmdGtu[[:alnum:]]{50}",
    "brevo": r"xkeysib-[0-9a-f]{60}",
    "buildkite": r"bk(?:ua|a[ajr])_[\w-]{40}",
    "circleci": r"CCI(?:PAT|PRJ)_[[:alnum:]]{20}",
    "cloudflare": r"cf[ua]t_[[:alnum:]]{40}|v1\.0-[0-9a-f]{24}-[0-9a-f]{40}",
    "cursor": r"(?:key|crsr)_[0-9a-f]{64}",
    "databricks": r"dapi[0-9a-f]{32}",
    "deno": r"dd[op]_[[:alnum:]]{36}",
    "doppler": r"dp\.(?:pt|st|sa|ct)\.(?:[\w-]+\.)?[[:alnum:]]{40}",
    "fly": r"fm[12][ar]?_[\w+/=]{60,}|fo1_[\w-]{40}",
    "grafana": r"glsa_[[:alnum:]]{32}|(?:glc_|eyJrIjoi)[[:alnum:]+/]{40,}=*",
    "heroku": r"HRKU-[\w-]{30}",
    "langfuse": r"sk-lf-[0-9a-f-]{30}",
    "neon": r"napi_[[:alnum:]]{60}|npg_[[:alnum:]]{12}",
    "openshift": r"sha256~[\w-]{40}",
    "pinecone": r"pcsk_\w{60}",
    "planetscale": r"pscale_(?:tkn|pw|oauth)_[\w-]{30}",
    "postman": r"PMAK-[0-9a-f]{24}-[0-9a-f]{30}",
    "pulumi": r"pul-[0-9a-f]{40}",
    "render": r"rnd_[[:alnum:]]{28}",
    "sentry": r"sntry[su]_[\w+/=]{60,}",
    "square": r"sq0(?:atp|csp)-[\w-]{22}",
    "terraform": r"atlasv1\.[\w-]{60}",
    "twilio": r"SK[0-9a-f]{32}",
    "vercel": r"vc[pkiar]_[[:alnum:]]{40}",
    "jwt": r"eyJ[\w-]{8,}\.(?:eyJ[\w-]{8,}(?:\.[\w-]+)?|[\w-]*(?:\.[\w-]{8,}){3})",
}

# A shape is its own sign, unless it starts like much ordinary text.
_SIGNS = {"azure": "Q~", "telegram": ":AA", "airtable": r"\.[0-9a-f]{16}"}

# These are known by shape. Group 1 is the token; where two kinds fit, the earlier one names it.
TOKENS = [
    (kind, _SIGNS.get(kind, shape), rf"{_START}((?:{shape})[\w-]*)")
    for kind, shape in _VENDOR_FORMATS.items()
]

KEY_MARKER = r"PRIVATE KEY(?: BLOCK)?-----"
_BEGIN = rf"-----BEGIN [A-Z0-9 ]{{0,20}}{KEY_MARKER}"
_END = rf"-----END [A-Z0-9 ]{{0,20}}{KEY_MARKER}"
_BASE64 = r"[[:alnum:]+/=]"
# This never crosses another marker, so that many keys without an end cost linear time.
_INSIDE = r"(?:-{0,3}[^-])*"
_ARMOUR_HEADERS = r"(?:(?:\s|\\+[nr])*(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,80})*"
# This is a line break, perhaps escaped, with the quotes, line numbers or diff marks around it.
_BREAK = r"""(?:(?:\n\+|\\+[nr]|[\s"',:|>#-]|→)(?:\d{1,6}(?:[\t:|]|→))?){1,40}"""
PRIVATE_KEY = "|".join(
    [
        rf"{_BEGIN}{_INSIDE}{_BASE64}{{32}}{_INSIDE}-?{_END}",
        rf"{_BEGIN}{_ARMOUR_HEADERS}(?:{_BREAK}{_BASE64}{{16,}})+(?:(?:\n|\\n){_BASE64}+$)?",
        rf"(?:{_BASE64}{{60,}}{_BREAK})+(?:{_BASE64}+{_BREAK})?{_END}",
    ]
)

# A command ends with its line, unless that is continued.
_OPTIONS = r"(?:(?:[^\n|;&`]|\\\n)*? )?"
_WORD = r"""(?:\\?"([^\n"\\]{4,})|'([^\n']{4,})|([^\s"'`\\;|<>-][^\s"'`\\;|]{3,}))"""
_LAST_PART = r"""([^\s"'`\\]+)"""
_STRING = r"""\\?["']([^\s"'\\][^\n"'\\]{2,})\\?["']"""
_SQL_STRING = r"""[EN]?(?:\\?')+([^\s'\\][^\n'\\]*)\\?'"""

# These programs take a password after a flag, or at a place, that would mean nothing elsewhere.
_PASSWORD_FLAGS = {
    r"mysql(?:dump|admin|sh)?|mariadb(?:-dump|-admin)?|7za?|unrar|rar": "-p",
    r"(?:docker|podman|buildah|skopeo|oras|registry|az|oc|cf|nerdctl) login|mongo(?:sh|dump|restore"
    r"|export|import)?|cqlsh|cypher-shell|twine upload|useradd|(?:crackmap|net)exec": "-p[ =]",
    r"sqlcmd|bcp|osql|isql|mosquitto_[ps]ub|ipmitool|zip|unzip|ssh-keygen|security import": "-P ?",
    r"(?:redis|valkey|keydb)-cli": "-a ",
    r"ldap[a-z]+|security add-[a-z]+-password": "-w ",
    r"ssh-keygen": "-N ",
    r"signtool(?:\.exe)? sign": "/p ",
    r"openssl (?:enc|aes[\w-]+)": "-k ",
    r"htpasswd -[a-zA-Z]?[a-zA-Z]?b[a-zA-Z]?[a-zA-Z]?": r"(?:[\w./-]+ )+",
    r"rabbitmqctl (?:add_user|change_password)": r"[\w.-]+ ",
}

_SAME_LINE = r"(?:(?:[^\n]|\\\n)*? )?"
_STORING = r"(?:secrets? (?:set|put|create)|env add) \w*(?i:key|token|secret|password)"
_KEYRING = r"(?:keyring\.set_password|keytar\.setPassword)\("
_LOGIN = r"auth ?= ?\(|(?:(?:Basic|Digest)Auth\w*|(?:Network|Password)Credentials?|\.login)\("

# These are known by where they stand. The last group that matched is the secret, unless it only
# stands in for one. Each comes after a sign, without which it is not worth trying.
PLACES = [
    (r"://[^\s/]*@", r"""://[^\s:/@"'\[]*:([^\s/"'`]+)@[\w\[$<{]|://([[:alnum:]]{32,})@\w"""),
    (r"@(?:tcp|unix)\(", r"""\w:([^\s/"'`:]+)@(?:tcp|unix)\("""),
    ("sqlplus |pdp |:thin:", r"""(?:\b(?:sqlplus|..pdp) (?:-\w+ )*|:thin:)\w+/([^\s/@"']+)"""),
    (
        "(?i:authorization)",
        r"""(?i:authorization)\\?["']?\]?[ \t]*[:=,][ \t]*\\?["'`]?"""
        r"(?i:bearer|basic|token|bot|apikey|key|negotiate|ntlm) +([\w.~+/=|:-]{5,}[\w=+/])",
    ),
    ("Bearer ", r"\bBearer +([\w.~+/=|-]{19,}[\w=+/])"),
    (
        "curl ",
        rf"\bcurl {_SAME_LINE}(?:-[a-zA-Z]*u ?|--(?:proxy-)?user[ =])"
        rf"""["']?[^\s:"'\[%+]+:{_LAST_PART}""",
    ),
    ("https? ", rf"""\bhttps? {_OPTIONS}-a ["']?[\w.@-]+:{_LAST_PART}"""),
    ("-auth[ =]|--creds", rf"""--(?:auth|creds|basic-auth)[ =]["']?[\w.@-]+:{_LAST_PART}"""),
    ("(?:smb|rpc)client ", rf"""(?:smb|rpc)client {_OPTIONS}-U ?["']?[^\s%]+%{_LAST_PART}"""),
    *(
        (f"(?:{names}) ", rf"\b(?:{names}) {_OPTIONS}{flag}{_WORD}")
        for names, flag in _PASSWORD_FLAGS.items()
    ),
    ("sshpass -p", rf"\bsshpass -p ?{_WORD}"),
    ("vault login ", r"\bvault login ([\w.-]{20,})"),
    ("net user ", rf"\bnet user [\w.-]+ {_WORD} /(?i:add)"),
    ("AUTH ", rf"(?:\b(?:redis|valkey)-cli {_OPTIONS}|:6379> )AUTH (?:default )?{_WORD}"),
    ("mysqladmin ", rf"\bmysqladmin {_OPTIONS}password {_WORD}"),
    (_KEYRING, rf"\b{_KEYRING}[^\n,]+,[^\n,]+,\s*{_STRING}"),
    ("lftp ", rf"""\blftp {_OPTIONS}-u ["']?[\w.@-]+,{_LAST_PART}"""),
    (
        "(?i:creds|credentials|login)(?::| is| are) ",
        r"(?i:creds|credentials|login)(?::| is| are) +`?[\w.@-]+`?(?: / |:)`?"
        r"([[:alpha:]][\w-]{3,}[\d!@#][\w!@#$%]*)(?:[\s`,]|\.?$)",
    ),
    ("pass:", rf"""-pass(?:in|out|word)? ["']?pass:{_LAST_PART}"""),
    ("-SecureString", rf"ConvertTo-SecureString (?:-String |-AsPlainText |-Force )*{_STRING}"),
    ("requirepass|masterauth", rf"(?m)(?:^[ \t]*|--)(?:requirepass|masterauth) {_WORD}"),
    (
        "sudo -S|--password-stdin|--with-token|secrets? (?:set|put|create)|env add",
        rf"""\b(?:echo|printf)(?: -n| ["']%s["'])? {_WORD}\\?["']? *\| *"""
        rf"(?:sudo -S|[^\n|]*(?:--password-stdin|--with-token|{_STORING}))",
    ),
    (
        r"getConnection\(|WiFi\.begin\(",
        rf"""(?:getConnection\([^\n,]+,\s*|WiFi\.begin\()[^\n,()]+,\s*{_STRING}""",
    ),
    ("freerdp", rf"""freerdp\d? {_OPTIONS}/p:["']?{_LAST_PART}"""),
    ("chpasswd", rf"""\becho ["']?\w+:{_LAST_PART}["']? *\| *(?:sudo )?chpasswd"""),
    (_LOGIN, rf"""(?:{_LOGIN})\s*(?:["'][^\n"']*["']|\w+),\s*{_STRING}"""),
    (
        r"(?i:password)\s+[EN]?\\?'",
        r"(?:\bPASSWORD|(?i:\b(?:with|encrypted|(?:user|role) \S+(?: [a-z]+)*)\s+password))\s+"
        + _SQL_STRING,
    ),
    (
        r"(?i:identified\s)",
        r"(?i:\bidentified\s+(?:(?:with|via)\s+\w+\s+)?by\s+(?:password\s+)?)"
        rf"""(?:{_SQL_STRING}|\\?"([^\s"\\]+)\\?"\s*(?:;|[A-Z]))"""
        r"|IDENTIFIED BY (\w*[a-z\d]\w*)|\buser \w+ identified by ([\w!#$]+);",
    ),
    ("(?i:set password for)", rf"(?i:\bset password for \S+ ?= ?){_SQL_STRING}"),
    ("gen_salt", rf"\bcrypt\({_SQL_STRING}, ?gen_salt"),
    ("machine ", r"\bmachine \S+\s+login \S+\s+password (\S+)"),
    (":(?:5432|6432|6543):", r"(?m)^[\w.*-]+:(?:5432|6432|6543):[\w*-]+:[\w.*-]+:(\S+)$"),
    (r"hooks\.slack", r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{30,})"),
    ("/api/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{30,})"),
    ("/webhookb2/", r"\.webhook\.office\.com/webhookb2/([\w@/-]{60,})"),
    (
        "[?&](?:sig|key)=|Signature=",
        r"[?&](?:sig|(?:X-Amz-|X-Goog-)?Signature|key)=([\w%+/=-]{28,})",
    ),
]
