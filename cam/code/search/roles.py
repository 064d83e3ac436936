"""What a file is for, by its path: a test, a changelog, a translation, an example or someone else's code."""

from __future__ import annotations

import re

from cam.code.model.kinds import CODE, PROSE
from cam.code.model.paths import is_test

_PATTERNS = {
    "changelog": r"(?:^|/)\.?(?:change(?:s|logs?|sets?)|history|news|release(?:s|[-_]?notes))(?:$|[./_-])",
    "translation": r"""(?:^|/)(?:locales?|langs?|languages|i18n|l10n|translations?|messages)(?:/|[_.-])(?:.*[/_.-])?
        (?!en[/_.-]|js/|db/)[a-z]{2}(?:[_@-]\w{2,8})?(?:/.*|\.\w+)$""",
    "aside": r"""(?:^|/)(?:_?examples?|demos?|bench(?:marks?)?|_?vendor(?:ed)?|third[_-]?party|_?compat|legacy
        |deprecated|migrations?|generated)/ | ^(?:docs?|samples?)/.*\.(?!md|rst|txt)\w+$ | \.d\.ts$ | \.pyi$""",
}
ROLES = ("test", "prose", "data", *_PATTERNS)


def roles_of(path: str, content: int) -> int:
    """A bit for each of `ROLES`."""
    found = {name: bool(re.search(pattern, path, re.IGNORECASE | re.VERBOSE)) for name, pattern in _PATTERNS.items()}
    found |= {"test": is_test(path), "prose": content == PROSE, "data": content not in (CODE, PROSE)}
    found["translation"] |= path.endswith((".po", ".pot"))
    found["changelog"] &= content != CODE
    return sum(found[name] << bit for bit, name in enumerate(ROLES))
