"""What is found by a framework's convention rather than by a language's rules, in a file of any language."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from cam.code.model import expressions as ops
from cam.code.model.paths import is_test, shared_depth
from cam.code.resolve.memo import memoized
from cam.code.resolve.part import Part
from cam.code.resolve.symbols import Symbol, Unit
from cam.code.resolve.values import OPAQUE, UNKNOWN, Bound, Found, Type, symbols_of

_MAX_ALIKE = 4
_TEMPLATE_ROOTS = ("templates/", "views/", "template/", "jinja2/", "jsp/")


class Conventions(Part):
    """Each gives a library's value where it finds nothing, so that no unresolved use is left."""

    def offered(self, asking: Unit, key: str) -> Found:
        found = []
        paths = self.world.provider_paths(key)
        if len(chosen := _nearest(asking, paths, exactly=False)) > _MAX_ALIKE:
            chosen = _nearest(asking, paths, exactly=True)
        for unit in self._units(chosen):
            self.world.note(unit, key)
            found += [
                held.symbols[0] for offer in unit.root.members[key] if (held := self.world.declarations.held(offer))
            ]
        return _any_of(found)

    def template(self, asking: Unit, name: str) -> Found:
        """It is named from beside the asker or a folder of templates, or is the only one of its whole name."""
        folder, file = posixpath.split(name)
        beside = posixpath.dirname(asking.path)
        spellings = [name, posixpath.join(folder, "_" + file), name.replace(".", "/")]
        for spelling in dict.fromkeys(spellings):
            own = posixpath.normpath(posixpath.join(beside, spelling))
            paths = self._templates(spelling.lstrip("./"))
            rooted = [path for path, before in paths if before.endswith(_TEMPLATE_ROOTS) or not before]
            alone = [path for path, _ in paths if len(paths) == 1 and path.endswith(f"/{spelling}")]
            if chosen := [path for path, _ in paths if path.startswith(own)] or rooted or alone:
                near = _nearest(asking, [path for path in chosen if path != asking.path], exactly=True)
                return _any_of([unit.root for unit in self._units(near)])
        return OPAQUE

    @memoized(())
    def _templates(self, name: str) -> list[tuple[str, str]]:
        """The paths that the name ends, but for extensions, each with what goes before it."""
        found = []
        for path in self.world.provider_paths(ops.template_key(name)):
            before, there, after = f"/{path}".rpartition(f"/{name}")
            if there and (not after or (after[0] == "." and "/" not in after)):
                found.append((path, f"{before}/"[1:]))
        return found

    def component(self, asking: Unit, imported: Found, name: str) -> Found:
        """A single-file component is its file. One that is not imported may be registered for the whole project."""
        for symbol in symbols_of(imported)[:1]:
            if symbol.unit.facts.language in ("vue", "svelte") and symbol.unit is not asking:
                return Bound((symbol.unit.root,))
            if not symbol.unit.library:
                return imported
        if not name or name in asking.root.imports:
            return OPAQUE
        return _any_of([unit.root for unit in self.nearest(asking, ops.component_key(name))])

    def nearest(self, asking: Unit, key: str) -> list[Unit]:
        """Of the files that provide a key, those that share the most folders with the asker."""
        return self._units(_nearest(asking, self.world.provider_paths(key), exactly=True))

    def _units(self, paths: list[str]) -> list[Unit]:
        """None is read if they are too many to mean anything."""
        return [unit for path in paths if len(paths) <= _MAX_ALIKE and (unit := self.world.any_unit(path))]

    def field(self, owner: Type, name: str) -> Found:
        """The field that a keyword sets, unless a constructor of the project's takes that keyword itself."""
        if owner is UNKNOWN or owner.symbol.unit.library:
            return OPAQUE
        members = self.world.members
        fields = members.find(owner.symbol, name, ops.VALUE)
        if not fields or fields[0].d.kind != "field":
            return OPAQUE
        made = [each for each in members.find(owner.symbol, ops.NEW_MEMBER, ops.ANY) if not each.unit.library]
        if any(param.name == name for each in made for param in each.d.params):
            return OPAQUE
        return Bound(fields, owner, owner.guess or bool(made))


def _nearest(asking: Unit, paths: Sequence[str], *, exactly: bool) -> list[str]:
    """Source takes nothing from tests. Of the rest, the nearest come first, or alone."""
    here, tests = asking.path.split("/"), is_test(asking.path)
    near = {path: shared_depth(here, path.split("/")) for path in paths if tests or not is_test(path)}
    best = max(near.values(), default=0)
    return [path for path, depth in near.items() if depth == best or not (exactly or is_test(path))]


def _any_of(symbols: list[Symbol]) -> Found:
    if not 0 < len(symbols) <= _MAX_ALIKE:
        return OPAQUE
    first, *others = dict.fromkeys(symbols)
    return Bound((first,), guess=True, others=tuple(Bound((each,), guess=True) for each in others))
