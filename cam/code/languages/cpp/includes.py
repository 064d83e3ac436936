"""Which file an `#include` means, and which files another one sees. No build settings are read."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache

from cam.code.languages.cpp import marks
from cam.code.model.paths import shared_depth
from cam.code.resolve.folders import joined
from cam.code.resolve.memo import memoized
from cam.code.resolve.world import World

MAX_INCLUDED = 2000

_SYSTEM = re.compile(
    r"(?:sys/.*|assert|ctype|dirent|dlfcn|endian|errno|error|fcntl|float|getopt|glob|inttypes|io|limits|link|locale"
    r"|malloc|math|memory|poll|process|pthread|regex|sched|search|semaphore|signal|std[a-z]+|strings?|syslog|termios"
    r"|threads|time|unistd|wchar|windows|winsock2?)\.h"
)
_PLATFORM = re.compile(
    r"(?<![a-z])(?:(win)(?:32|64|dows)?|(darwin|macos|android|[a-z]*bsd|aix|sunos|solaris|os390|ibmi"
    r"|haiku|hurd|qnx|cygwin))(?![a-z])"
)


def is_header(path: str) -> bool:
    return path.rpartition(".")[2].lower() not in ("c", "cc", "cpp", "cxx", "c++")


@lru_cache(maxsize=4096)
def platform(path: str) -> str:
    """The system other than Linux that a file is for, by its path."""
    match = _PLATFORM.search(path.lower())
    return match[1] or match[2] if match else ""


def nearest(here: str, paths: Sequence[str]) -> list[str]:
    """Those that most likely belong with the file `here`: itself, for the same platform, in the closest folder."""
    folders = here.split("/")[:-1]

    def nearness(path: str) -> tuple[bool, bool, bool, int, bool]:
        shared = shared_depth(folders, path.split("/")[:-1])
        return path == here, platform(path) == platform(here), not platform(path), shared, "linux" in path

    ranks = {path: nearness(path) for path in paths}
    best = max(ranks.values(), default=None)
    return [path for path, rank in ranks.items() if rank == best]


@memoized(((), False))
def included(world: World, path: str, spelling: str) -> tuple[Sequence[str], bool]:
    """The files that an include in `path` may mean, and whether nothing else could be meant."""
    quoted, name = spelling[0] == '"', spelling[1:]
    namesakes = world.provider_paths(marks.file_key(name.rpartition("/")[2]))
    beside = joined(posixpath.dirname(path), name)
    if quoted and beside in namesakes:
        return (beside,), True
    if _SYSTEM.fullmatch(name) and not quoted:
        return (), True
    ending = "/" + re.sub(r"^(?:\.\.?/)+", "", name)
    fitting = [each for each in namesakes if ("/" + each).endswith(ending) and each != path]
    if len(fitting) <= 1:
        return fitting, True
    # A folder on the include path is mostly one above the file, or is called `include`.
    roots = {each: ("/" + each).removesuffix(ending) + "/" for each in fitting}
    rooted = [each for each, root in roots.items() if ("/" + path).startswith(root.removesuffix("include/"))]
    return nearest(path, rooted or fitting), len(rooted) == 1


@memoized({})
def _closure(world: World, path: str) -> dict[str, tuple[str, str]]:
    """Each file that `path` includes, directly or not, with the file and the include that first bring it."""
    reached, queue = {path: ("", "")}, [path]
    for current in queue:
        unit = world.unit(current)
        for spelling in unit.facts.tags if unit and len(reached) < MAX_INCLUDED else ():
            for each in included(world, current, spelling)[0]:
                if each not in reached:
                    reached[each] = current, spelling
                    queue.append(each)
    return reached


def sees(world: World, viewer: str, path: str) -> bool:
    if path == viewer:
        return True
    if not world.provider_paths(marks.includer_key(path.rpartition("/")[2])):
        return False
    # That a file is seen rests only on one chain of includes, which is far less to keep than all of them.
    keys, world.memo.keys = world.memo.keys, set()
    try:
        reached = _closure(world, viewer)
    finally:
        all_keys, world.memo.keys = world.memo.keys, keys
    if path not in reached or len(reached) >= MAX_INCLUDED:
        keys |= all_keys
        return path in reached
    while path != viewer:
        path, spelling = reached[path]
        world.unit(path)
        included(world, path, spelling)
    return True
