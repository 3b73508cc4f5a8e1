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
    "google": r"AIza[\w-]{30}|GOCSPX-[\w-]{20}|ya29\.(?:\w\.)?[\w-]{20}|1//0[\w-]{40}",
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
    "gitlab": r"gl(?:pat|oas|dt|rtr?|cbt|ptt|ft|imt|agent|soat)-[\w-]{20,}(?:\.\w\w(?:\.?\w{7,}))?",
    "atlassian": r"AT[AC]TT3[\w=-]{40,}",
    "slack": r"(?:xoxe\.)?(?:xox[abcdeprs]|xapp)-\d[\w-]{16}",
    "stripe": r"[sr]k_(?:live|test)_[[:alnum:]]{16}|whsec_[[:alnum:]]{24}",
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
    "jwt": r"eyJ[\w-]{8,}\.(?:eyJ[\w-]{8,}(?:\.[\w-]+)?|[\w-]*(?:\.[\w-]{8,}){3})",
}

# These are known by shape. Group 1 is the token; where two kinds fit, the earlier one names it.
TOKENS = {kind: rf"{_START}((?:{shape})[\w-]*)" for kind, shape in _VENDOR_FORMATS.items()}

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

# These are known by where they stand. Group 1 is the secret, unless it only stands in for one.
PLACES = (
    r"""://[^\s:/@"'\[]*:([^\s/"'`]+)@[\w\[$<{]""",
    r"://([[:alnum:]]{32,})@\w",
    r"""(?i:authorization)\\?["']?\]?[ \t]*[:=,][ \t]*\\?["'`]?"""
    r"(?i:bearer|basic|token|bot|apikey|key|negotiate|ntlm) +([\w.~+/=|:-]{5,}[\w=+/])",
    r"\bBearer +([\w.~+/=|-]{19,}[\w=+/])",
    r"""\bcurl [^\n]{0,200}?(?:-u|--user)[ =]["']?[^\s:"'\[]+:([^\s"']+)""",
    r"""\b(?:mysql|mysqldump|mariadb) (?:[^\n|;&]{0,100}? )?-p["']?([^\s"']{4,})""",
    r"""\bsshpass -p ?["']?([^\s"']{4,})""",
    r"\bmachine \S+\s+login \S+\s+password (\S+)",
    r"<(?i:password|passphrase|secret|api-?key)>([^\s<]{6,})</",
    r"""name: \w*(?:PASSWORD|SECRET|TOKEN|API_KEY)\s+value: ["']?([^\s"']{4,})""",
    r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{30,})",
    r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{30,})",
    r"[?&](?:sig|(?:X-Amz-|X-Goog-)?Signature|key)=([\w%+/=-]{28,})",
)

COOKIE_HEADER = r"""(?i:cookie)\\?["']?:? +\\?["']?([\w.-]+=[^\n"'\\]{12,})"""
COOKIE = r"([\w.-]+)=([^\s;]{12,})"

_NAME = (
    r"(?i:pass(?:word|wd|phrase)|[_.-]p(?:ass|wd)|\bpwd|secret|token|credentials?|authorization"
    r"|(?:api|secret|access|private|signing|encryption|master|account|auth|license|client"
    r"""|subscription)[_-]?key(?:_base|-data)?)|_KEY|_PAT|_auth|"auth"""
)
# These match a name, a separator and enough of a value to be worth a look, which starts at group 3.
ASSIGNMENT = (
    rf"""({_NAME})(?:\\?["']\]?)?"""
    r"((?:: ?&?(?:str|[sS]tring))?[ \t]*(?::=|=>|\?=|[:=])[ \t]*)"
    r"""(\\?["'`][^\s"'`]|[^\s"'`=:>(){}\[\],;]{4})"""
)
FLAG = rf"""--[a-z-]{{0,30}}?({_NAME})( +)(["'][^\s"']|[^\s"'`=<\[-]\S{{3}})"""
