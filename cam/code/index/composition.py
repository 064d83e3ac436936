"""The full paths of a project's routes, from what each file says of its own."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cam.code.model import urls
from cam.code.model.paths import is_test, shared_depth
from cam.code.model.web import EVENT, Group, Mount, Route, Router, Web

MAX_MOUNTINGS = 16
"""Of one router."""
_MAX_NESTING = 24


class Mounting(NamedTuple):
    """What goes before the paths and the names of a router's routes."""

    path: str = ""
    name: str = ""
    mounted: bool = False


class Composed(NamedTuple):
    route: Route
    method: str
    path: str
    name: str


class Composition:
    def __init__(self, files: Mapping[str, Web]) -> None:
        self._files = files
        self._groups: dict[Router, Group] = {}
        self._mounts: defaultdict[Router, list[tuple[str, Mount]]] = defaultdict(list)
        self._known: dict[tuple[Router, str], list[Mounting]] = {}
        self.overmounted: set[str] = set()
        """The files that have or mount a router with over `MAX_MOUNTINGS`, among those asked about so far."""
        for file, web in sorted(files.items()):
            self._groups |= {group.router: group for group in web.groups}
            for mount in web.mounts:
                self._mounts[mount.child].append((file, mount))

    def routes_in(self, file: str) -> Iterator[Composed]:
        """One for each method of a route, at each place where its router is mounted. Of two alike, the first holds."""
        seen: set[tuple[object, ...]] = set()
        for route in self._files[file].routes:
            if route.methods == (EVENT,):
                yield Composed(route, EVENT, route.path, "")
                continue
            for mounting in self._mountings(route.router, file, ()):
                path = urls.joined(mounting.path, urls.pattern(route.path))
                for parameter, value in route.values.items():
                    path = path.replace(f"{urls.OPEN}{{{parameter}}}{urls.CLOSE}", value)
                    path = path.replace(f"{{{parameter}}}", value)
                for method in route.methods:
                    key = method, path, route.router if route.implied else route.start_line, route.body
                    if (mounting.mounted or not route.implied) and key not in seen:
                        seen.add(key)
                        yield Composed(route, method, path, route.name and mounting.name + route.name)

    def _mountings(self, router: Router, file: str, inner: tuple[Router, ...]) -> list[Mounting]:
        if not router:
            return [Mounting()]
        if (router, file) not in self._known:
            inner = (*inner, router)
            group = self._groups.get(router) or Group(router, 0)
            own, found = urls.pattern(group.prefix), []
            mounts = [each for each in self._mounts_of(router, file) if each[1].parent not in inner]
            for place, mount in mounts if len(inner) < _MAX_NESTING else ():
                for outer in self._mountings(mount.parent, place, inner):
                    path = urls.joined(outer.path, urls.pattern(mount.prefix), "" if mount.replaces else own)
                    found.append(Mounting(path, outer.name + (mount.name or group.name), True))
            if not found:
                home = group.home if group.home not in inner and len(inner) < _MAX_NESTING else ()
                found = [
                    Mounting(urls.joined(outer.path, own), outer.name + group.name, outer.mounted)
                    for outer in self._mountings(home, file, inner)
                ]
            found = list(dict.fromkeys(found))
            if len(found) > MAX_MOUNTINGS:
                self.overmounted.add(file)
            self._known[router, file] = found[:MAX_MOUNTINGS]
        return self._known[router, file]

    def _mounts_of(self, router: Router, file: str) -> list[tuple[str, Mount]]:
        """What tests mount says nothing of the application. A router that each application has is the nearest one's."""
        mounts = [
            (place, mount) for place, mount in self._mounts.get(router, ()) if is_test(file) or not is_test(place)
        ]
        if mounts and "\0" not in str(router[0]):
            nearness = [shared_depth(place.split("/"), file.split("/")) for place, _ in mounts]
            nearest = max(nearness)
            return [each for each, near in zip(mounts, nearness, strict=True) if near == nearest]
        return mounts
