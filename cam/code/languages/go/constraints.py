"""Whether a file is in Go's default build, taken to be linux/amd64 with no tags."""

from __future__ import annotations

import re

_SYSTEMS = "aix android darwin dragonfly freebsd illumos ios js netbsd openbsd plan9 solaris wasip1 windows zos"
_MACHINES = "386 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm"
_OTHER_TARGETS = frozenset(f"{_SYSTEMS} {_MACHINES}".split())
_SET = frozenset({"linux", "amd64", "unix", "gc", "cgo"})
_CONSTRAINT = re.compile(rb"^//go:build (.{1,2000})$", re.MULTILINE)
_OLD_CONSTRAINT = re.compile(rb"^// ?\+build (.{1,2000})$", re.MULTILINE)


def in_default_build(path: str, header: bytes) -> bool:
    words = path.rpartition("/")[2].removesuffix(".go").removesuffix("_test").split("_")[1:]
    if _OTHER_TARGETS.intersection(words[-2:] if words[-1:] == ["amd64"] else words[-1:]):
        return False
    constraint = _CONSTRAINT.search(header)
    if constraint is not None:
        return _holds(constraint[1].decode(errors="replace"))
    # In the older form, every line must hold, a space means "or" and a comma "and".
    return all(_holds("||".join(line.decode(errors="replace").split())) for line in _OLD_CONSTRAINT.findall(header))


def _holds(expression: str) -> bool:
    # Each level of parentheses: whether an earlier alternative held, whether this one does so far, and a pending `!`.
    levels = [[False, True, False]]
    for token in re.findall(r"[\w.]+|\|\||[!()]", expression):
        level = levels[-1]
        if token == "!":
            level[2] = not level[2]
        elif token == "||":
            level[:2] = level[0] or level[1], True
        elif token == "(":
            levels.append([False, True, False])
        else:
            value = token in _SET or token.startswith("go1.")
            if token == ")" and len(levels) > 1:
                value, level = any(levels.pop()[:2]), levels[-1]
            level[1:] = level[1] and value != level[2], False
    return any(levels[0][:2])
