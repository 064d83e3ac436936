"""Takes secrets out of text before it is stored.

A secret is known by its issuer's prefix, or by where it stands: in a URL, a header, or after a name such as
`password`. Randomness alone never counts, so hashes and UUIDs stay. Every repetition is bounded or anchored on a
literal, which keeps the time linear.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

MARK = "[REDACTED]"

_ISSUED = "|".join(
    (
        r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
        r"gh[pousr]_[A-Za-z0-9]{20,}",
        r"github_pat_\w{22,}",
        r"glpat-[\w-]{20,}",
        r"(?:xox[abeprs]|xapp)-[\w-]{10,}",
        r"sk-[\w-]{20,}",
        r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
        r"AIza[\w-]{30,}",
        r"(?:ya29\.|GOCSPX-)[\w-]{20,}",
        r"(?:npm|hf|gsk|dop_v1|shpat|lin_api)_[A-Za-z0-9]{30,}",
        r"(?:pypi-AgE|hvs\.|xai-|AGE-SECRET-KEY-1)[\w-]{30,}",
        r"SG\.[\w-]{16,64}\.[\w-]{16,}",
        r"eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{8,}",
    )
)
_ISSUERS = """akia asia ghp_ gho_ ghu_ ghs_ ghr_ github_pat glpat- xox xapp- sk- k_live_ k_test_ whsec_ aiza ya29.
    gocspx- npm_ hf_ gsk_ dop_v1 shpat_ lin_api pypi-age hvs. xai- age-secret sg. eyj"""
_PASSWORD = r"pass(?:word|wd|phrase)|pwd|(?<=[_-])(?:pass|pw)"
_KEY = (
    r"secret|token|(?:api|access|secret|private|account|signing|encryption|master|license|auth)[_ -]?key|credentials?"
)
_VALUE = (
    r"""(?:\\?(?P<quote>["'`])(?!\\?(?P=quote))(?P<quoted>[^\n]{1,2000}?)\\?(?P=quote)|(?P<secret>[^\s"'`]{1,120}))"""
)
_PLACEHOLDER = (
    r"(?i)\$\{|\{\{|\$\(|#\{|%\(|\[REDACTED|\.\.\.|…|x{5}|\*{3}|^(?:<.*>|\{.*\}|(?:%s\W?)+|%\w+%|\$[a-z_]+\d?|\W+|[~^]\d+\.[\d.]+)$"
    r"|^(?:your|example|dummy|placeholder|redacted)(?![a-z0-9])"
    # A variable's or a field's name, such as `new_password` or `dbPassword`, but not `supersecret`.
    r"|^(?:(?:[a-z]+[_ .-]|(?-i:[a-z]+(?=[A-Z][a-z]))|new|old|raw|user|api)?"
    r"(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key)s?\d?|true|false|none|null|nil)$"
)
_EXPRESSION = r"^[&*!@$-]*[A-Za-z_][\w$]*(?:[(\[<{]|(?:\.|::|->|\?\.)[A-Za-z_]\w*(?:$|[.(\[:!?]))|^[(\[{/~.,]|^![01]\b"
_IDENTIFIER = (
    r"[&*]?(?:_*[a-z]+\d{0,2}(?:_[a-z]*\d{0,2})+|[A-Z]+\d{0,3}(?:_[A-Z]*\d{0,3})+|[a-z]?(?:[A-Z][a-z]{2,}\d{0,2}){2,})"
)

_TECHNICAL = r"(?i)^(?:(?:sha|md|argon|pbkdf|base|utf|u|i|u?int)-?\d+\w*|(?:aes|rsa|rot|pkcs|oauth)-?\d+|\d+[-+]\w*)$"

# A password in a sentence: the name, what joins it to the value, the value, and the end of the clause.
_NAMED = r"(?i)(?:pass(?:word|wd|phrase|code)|\bpw|(?-i:\bPIN))"
_IS = (
    r" (?:(?:for|of|on|to) (?:[\w.@()-]{1,40} ){1,4}?)?"
    r"(?:(?:(?:is|was|has been) )?(?:changed|reset|set) to|is|was)(?: (?:now|still|just|simply))?:?"
)
_WORD = r"""(?:`|\*\*)?(?P<secret>[^\s"'`*]{3,119}[^\s"'`*.,;:)])(?:`|\*\*)?(?=[.,;:)]{0,2}(?:[\s"']|$))"""
_CLAUSE_END = r"""[.,;)]{1,2}(?:\s|$)|[ \t]*(?:\r?\n|$)| and """
_CONDITION = r"(?i)\b(?:if|when|unless|whether|until|once|sure|ensures?|checks?|verif\w+)\b[^.\n]*$"
# What is said about a password, or is its type, rather than the password itself.
_DESCRIPTIVE = (
    r"(?i)(?:ed|ing|[ai]ble|ive|less|ous|ful|al|(?<!qwert)(?<![aeiou])y|[ae]nt|ate|ic|[dklstvz]en|wn|where|text|crypt)$"
    r"|^(?:un|non|mis|over|in(?:val|corr|sec|compl|tact|side|line))"
    r"|^(?:(?:short|long|weak|strong|simpl|saf|small|larg|old|new|easi|hard|lat|bett|slow|fast)(?:e|er|est)?"
    r"|(?:lower|upper|mixed)(?:case)?|about|above|after|again|alike|alone|always|ascii|awkward|before|below|blank"
    r"|bogus|boolean|built|bytes|cheap|clear|common|complete|complex|correct|default|digest|digits|enough|exact"
    r"|extra|field|first|found|fresh|garbage|gibberish|hashes|input|legit|maybe|never|number|object|obscure"
    r"|obsolete|opaque|other|output|perfect|plain|prompt|random|reset|right|robust|secure|sound|split|stale"
    r"|standard|stdin|still|string|stuck|suspect|theirs|there|these|those|tough|unique|valid|value|varchar|vault"
    r"|volatile|whitespace|worse|wrong|yours)$"
)


class _Rule(NamedTuple):
    hints: Sequence[str]
    """The pattern is compiled and run only for a text that holds one of these, in lower case."""
    pattern: str
    accepts: Callable[[re.Match[str], str], bool]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def _is(pattern: str, value: str) -> bool:
    return _compiled(pattern).search(value) is not None


def _real(match: re.Match[str], value: str) -> bool:
    return not _is(_PLACEHOLDER, value)


def _issued(match: re.Match[str], value: str) -> bool:
    """Not a hyphenated name such as `sk-learn-compatible-estimator`."""
    return not _is(r"^sk(?:-[a-z]{1,14}\d?)+$", value)


def _mixed(value: str) -> bool:
    return _is(r"\d", value) and _is(r"[A-Za-z]", value)


def _random(match: re.Match[str], value: str) -> bool:
    varied = _mixed(value) or len(_compiled(r"[a-z][A-Z]").findall(value)) * 5 > len(value)
    return varied and _real(match, value) and not _is(f"^{_IDENTIFIER}$", value)


def _assigned(match: re.Match[str], value: str) -> bool:
    """Whether what follows `password =` or `the token is` is a secret, rather than code or prose."""
    name, sign, quoted = match["name"], match["sign"], match["quoted"] is not None
    password = name.lower().startswith("p") and "key" not in name.lower()
    prose = sign.strip() not in ("=", ":", ":=", "=>")
    if not _real(match, value) or (not quoted and _is(_EXPRESSION, value)):
        return False
    if value.startswith(("/", "~/", "./", "http://", "https://")):
        return False
    # An environment file or a connection string has no code in it: `DB_PASSWORD=swordfish`, `;Pwd=swordfish;`.
    setting = sign == "=" and (name.isupper() or _is(r";\w{0,20}$|--[\w-]{0,20}$", _before(match)))
    if not password:
        if setting and name.upper() != "TOKEN" and len(value) >= 8 and " " not in value:
            return True
        shortest = 12 if name.lower() == "token" or prose else 8
        # A generated Django key has punctuation in it, but no secret has spaces.
        return len(value) >= shortest and " " not in value and _random(match, value)
    if len(value) < 4:
        return False
    if quoted and match["quote"] != "`":
        return not _is(r"(?i)pass(?:word|phrase)s?\b.* | .*pass(?:word|phrase)|^\s|\s$", value)
    # Nor has `user=app password=swordfish`, while an argument in a call is followed by a comma or a bracket.
    if setting or (sign == "=" and not quoted and match["secret"].rstrip(".") == value and value.isalnum()):
        return True
    if _is(r"^(?:[A-Z][a-z]+){2,}\d+$", value):
        return True
    symbols = _is(r"[A-Za-z]", value) and _is(r"\w[!@#$%^*+]", value)
    plain_number = not prose and value.isdigit() and len(value) >= 6
    hyphenated = not prose and _is(r"^\w+(?:-\w+){2,}$", value)
    if _is(_TECHNICAL, value) or (prose and value.rstrip("!").isalpha() and _is(_DESCRIPTIVE, value.rstrip("!"))):
        return False
    return len(value) >= 6 and (_random(match, value) or symbols or plain_number or hyphenated)


def _before(match: re.Match[str], most: int = 24) -> str:
    return match.string[max(0, match.start() - most) : match.start()]


def _ends_clause(match: re.Match[str]) -> bool:
    return _compiled(_CLAUSE_END).match(match.string, match.end()) is not None


def _unlike_a_word(match: re.Match[str], value: str) -> bool:
    """`hunter2`, `482913` or `correct-horse-battery-staple`, but not `argon2`, `64-bit` or `form.password1`."""
    if value.isdigit():
        return len(value) >= 6 or _ends_clause(match)
    if _is(r"^[a-z]{3,}(?:-[a-z]{3,}){3,}$", value):
        return _ends_clause(match)
    code = _is(_TECHNICAL, value) or _is(_EXPRESSION, value) or _is(r"[=/<>{}\\]|^\d+[a-z]+$", value)
    return len(value) >= 5 and _mixed(value) and not code and _random(match, value)


def _plain_word(match: re.Match[str], value: str) -> bool:
    """In `the password is swordfish.` the word ends its clause, and is nothing that one says about a password."""
    word = value.rstrip("!")
    if not _is(r"^[A-Za-z][a-z]{4,}$", word) or _is(_DESCRIPTIVE, word) or not _real(match, word):
        return False
    return _ends_clause(match) and not _is(_CONDITION, _before(match, 60))


_RULES = (
    _Rule(
        ("private key",),
        r"(?P<secret>-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----BEGIN)[\s\S]){16,20000}?-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"|(?:(?:\s|\\n){1,40}[A-Za-z0-9+/=]{16,})+))",
        lambda match, value: _is(r"[A-Za-z0-9+/]{12}", value),
    ),
    _Rule(
        ("://",),
        r"://[^\s:/@\"'\[]{0,200}:(?!\d+[/?#])(?P<secret>[^\s\"'<>]{1,300}?)"
        # A password may hold `@` itself: the one that ends it is the last, or stands before a dotted host.
        r"@(?=[\w\[${])(?=[\w-]{1,63}[.:][^\s@/]{1,300}+(?!@)|[^\s@]{1,300}+(?!@))",
        lambda match, value: value == "secret" or _real(match, value),
    ),
    _Rule(("://",), r"://(?P<secret>[\w-]{24,300})@[\w-]", _random),
    _Rule(("sig=", "signature="), r"(?i)[?&](?:sig|x-(?:amz|goog)-signature)=(?P<secret>[\w%+/=-]{20,})", _random),
    _Rule(("cookie:",), r"(?i)cookie:[^\n]{0,300}?(?:session|sessid|sid)\w{0,4}=(?P<secret>[\w%.+/=-]{16,})", _random),
    _Rule(("secret_access_key",), r"(?i)secret_access_key\W{1,8}?(?P<secret>[a-z0-9/+]{40})(?![\w/+])", _random),
    _Rule(
        ("_key=",),
        r"""[A-Z](?<!PUBLIC)(?<!PUBLISHABLE)(?<!CACHE)_KEY=["']?(?P<secret>[\w+/=-]{16,})""",
        _random,
    ),
    _Rule(
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,})",
        _real,
    ),
    _Rule(
        _ISSUERS.split(),
        rf"(?:(?<![\w-])|(?<=\\n))(?P<secret>{_ISSUED})",
        _issued,
    ),
    _Rule(("bearer",), r"(?i)bearer\s{1,4}(?P<secret>[\w.~+/=-]{12,})", _random),
    _Rule(
        ("authorization",),
        r"""(?i)authorization["']?\s{0,4}[:=,]\s{0,4}["']?(?:basic|token|bearer)\s{1,4}(?P<secret>[\w.~+/=-]{8,})""",
        lambda match, value: _real(match, value) and not _is(r"^[A-Z]?[a-z_.]+$|^[A-Z_]+$", value),
    ),
    _Rule(("curl",), r"""curl\b[^\n]{0,300}? (?:-u|--user)[ =]?["']?[^\s:]{1,100}:(?P<secret>[^\s"']{3,300})""", _real),
    _Rule(("mysql",), r"""mysql\w{0,8} [^\n]{0,300}?(?<= )-p["']?(?P<secret>[^\s"']{4,300})""", _real),
    _Rule(
        ("sshpass", "docker login", "redis-cli"),
        r"""(?:(?:sshpass|docker login[^\n]{0,200}?) -p|redis-cli[^\n]{0,200}? -a) ?["']?(?P<secret>[^\s"']{4,300})""",
        _real,
    ),
    _Rule(
        ("identified by", "password '"),
        r"(?i)(?:identified by|(?:with|login|encrypted) password) '(?P<secret>[^'\n]{4,300})'",
        _real,
    ),
    _Rule(
        ("pass", "pw", "pin "),
        rf"{_NAMED}{_IS} {_WORD}",
        lambda match, value: _unlike_a_word(match, value) or _plain_word(match, value),
    ),
    _Rule(
        ("pass", "pw"),
        rf"{_NAMED}(?:['’]s|s are| (?:will|should|must) be| ->?|:| from \S{{1,120}} to) {_WORD}",
        _unlike_a_word,
    ),
    _Rule(("password from",), rf"(?i)(?:chang|rotat)[^\n]{{0,60}}?password from {_WORD}(?= to )", _unlike_a_word),
    _Rule(
        ("password",),
        rf"(?i)(?<!\S){_WORD} (?:as|is) (?:the|my|our|your|its) (?:\w{{1,20}} )?password(?={_CLAUSE_END}| for )",
        lambda match, value: not value.isdigit() and _unlike_a_word(match, value),
    ),
    # A whole line of YAML or of a note. In code a comma, a semicolon or a bracket would follow.
    _Rule(("password:",), r"(?im)password:(?:\*\*)? (?P<secret>(?-i:[a-z]{5,60}))(?=[ \t]*\r?$)", _plain_word),
    _Rule(
        ("密码", "密碼", "パスワード", "비밀번호", "пароль"),
        r"(?:密[码碼]|パスワード|비밀번호|[Пп]ароль) ?[是为為は는:：]? ?(?P<secret>\w[\w!@#$%^&*+-]{4,119})",
        lambda match, value: not value.isdigit() and _unlike_a_word(match, value),
    ),
    _Rule(("<password>",), r"(?i)<password>(?P<secret>[^<\n]{4,300})</password>", _real),
    _Rule(
        ("pass", "pw", "secret", "token", "key", "credential"),
        rf"(?i)(?P<name>{_PASSWORD}|{_KEY})(?:[_-]base)?(?:\\?[\"'`]\]?|\*\*)?"
        r"(?P<sign>(?:: ?(?:&?str|string))?[ \t]{0,20}(?::=|=>|=(?!=)|:(?!:))(?:\*\*)?[ \t]{0,20}"
        r"| (?:(?:for|of|on|to) (?:[\w.@-]{1,40} ){1,4}?)?(?:is|was|(?:is )?set to|to)(?: now)?:? | )"
        rf"(?={_VALUE})",
        lambda match, value: _assigned(match, value) and (match["sign"] != " " or _spaced(match, value)),
    ),
)


def _spaced(match: re.Match[str], value: str) -> bool:
    """With only a space before it, a value needs more evidence: `--password hunter2`, `password Zx9fakepw`."""
    flag = _is(r"--[\w-]{0,20}$", _before(match))
    return flag or (_mixed(value) and len(value) >= 7 and not _is(r"^[a-fA-F\d-]{32,}$|[\s(),]", value))


def find(text: str) -> Iterator[tuple[int, int]]:
    """Where the secrets are. The spans come in no order, and may overlap."""
    lower = text.lower()
    for rule in _RULES:
        if not any(hint in lower for hint in rule.hints):
            continue
        end = 0
        for match in _compiled(rule.pattern).finditer(text):
            if match.start() < end:
                continue
            group = "secret" if match["secret"] is not None else "quoted"
            value = match[group]
            bare = group == "secret" and "name" in match.re.groupindex
            if not (value := _trimmed(value) if bare else value) or not rule.accepts(match, value):
                continue
            # A bare value is judged by its start, and taken whole.
            whole = _compiled(r"""[^\s"'`]+""").match(text, match.start(group)) if bare else None
            end = match.start(group) + len(_trimmed(whole[0]) if whole else value)
            yield match.start(group), end


def _trimmed(value: str) -> str:
    """Without the next parameter, or the punctuation of the sentence around it."""
    return _compiled(r"[;&,](?=\w+=|$)").split(value, 1)[0].rstrip(".,;:)}\\")


def same_text(stored: str, given: str) -> bool:
    """Whether a text that was just redacted is this stored one, in which an earlier release may have found less."""
    return stored == given or redact(stored)[0] == given


def redact(text: str) -> tuple[str, int]:
    """The text with `MARK` for each secret, and how many there were."""
    parts, end = [], 0
    for start, stop in sorted(find(text)):
        if start >= end:
            parts.append(text[end:start])
        end = max(end, stop)
    return MARK.join([*parts, text[end:]]), len(parts)
