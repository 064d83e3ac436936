"""What the resolver asks of a language."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal

from cam.code.model.expressions import ANY, CALLABLE, MACRO, TYPE, VALUE, Name
from cam.code.model.kinds import TYPE_KINDS
from cam.code.model.paths import shared_depth

if TYPE_CHECKING:
    from cam.code.resolve.symbols import Symbol, Unit
    from cam.code.resolve.values import Found, Type
    from cam.code.resolve.world import World

_TYPES = dict.fromkeys(TYPE_KINDS, TYPE | VALUE | CALLABLE)

ONE_NAMESPACE: Mapping[str, int] = _TYPES | {
    **dict.fromkeys(("function", "method", "field", "constant"), VALUE | CALLABLE),
    "enum_variant": TYPE | VALUE | CALLABLE,
    "macro": MACRO | VALUE | CALLABLE,
    "module": TYPE | VALUE,
    "file": ANY,
}
"""What each kind can be wanted as, where a field can be called and a method read."""

METHODS_APART: Mapping[str, int] = {**ONE_NAMESPACE, "method": CALLABLE, "field": VALUE}
"""The same, where a field and a method can share a name."""


class Rules:
    """How names find their definitions in one family of languages. The defaults suit a plain dynamic one.

    A hook must reach the project through `world` alone, which records what each answer depends on.
    """

    family: ClassVar[str]
    """Files see only files of their own family."""
    stub: ClassVar[str] = ""
    """A file under `languages/` that sketches the standard library's types, in the language's own syntax."""
    stub_language: ClassVar[str] = ""
    roles: ClassVar[Mapping[str, int]] = ONE_NAMESPACE
    class_scope: ClassVar[Literal["closed", "body", "members"]] = "closed"
    """Whether a bare name finds a type's members: never, only right in its body, or in its methods too."""
    closed_modules: ClassVar[bool] = False
    """Whether a nested module hides the scopes around it."""
    unimported_modules: ClassVar[bool] = False
    """Whether a module is used without an import, so that naming it in a path must be an edge."""
    strict_exports: ClassVar[bool] = False
    """Whether a module shows only what it exports, even to a lookup by name."""
    overloads: ClassVar[bool] = False
    """Whether namesakes, inherited ones too, are distinct functions that the arguments choose between."""
    labelled_parameters: ClassVar[bool] = False
    """Whether overloads can differ in their parameters' names alone."""
    defaults_last: ClassVar[bool] = False
    """Whether an overload that needs a default loses to any that fits without."""
    calls_constructors: ClassVar[bool] = False
    """Whether constructing a class is an edge to its constructor rather than to the class."""
    duck_typed: ClassVar[bool] = False
    """Whether an object that comes from a library may turn out to be the project's, with no type to say so."""
    inference_steps: ClassVar[int] = 0
    """For untyped code: through how many callers in turn a type is sought, once a call has failed without it."""
    common_members: ClassVar[frozenset[str]] = frozenset()
    """The methods of built-in types. A call of one is so seldom the project's that no type is sought for it."""
    inference_files: ClassVar[int] = 6
    """Of the files that use a name, so many of the nearest are read for that."""
    packages: ClassVar[tuple[str, ...]] = ()
    """The manifests that mark a package, within which such files are sought first."""
    single_guesses: ClassVar[bool] = False
    """Whether a call on a guess stays unresolved if that leaves several methods, rather than going to each."""
    explicit_self: ClassVar[bool] = False
    """Whether `Type.method(x)` passes `x` as the receiver."""
    functional_interfaces: ClassVar[bool] = False
    """Whether a lambda can stand for an interface with one abstract method."""
    spreads_arrays: ClassVar[bool] = False
    """Whether an array that is passed for a parameter which gathers arguments stands for all of them."""
    joins_unions: ClassVar[bool] = False
    """Whether a value that is of one of several types has their common supertype."""
    extension_functions: ClassVar[bool] = False
    """Whether the `bases` of a function or a property hold the type of a receiver that it extends."""
    refers_to_declarations: ClassVar[bool] = False
    """Whether a call that `target` takes to one platform's definition refers to the shared declaration too."""
    argument_lookup: ClassVar[bool] = False
    """Whether a function is also sought where its arguments' types are declared; see `by_arguments`."""
    shallowest_member: ClassVar[bool] = False
    """Whether the inherited member that is fewest steps away wins, whatever the order of the bases."""
    extensible: ClassVar[bool] = True
    """Whether any language of the family has extensions. Where none has, members are found faster."""
    local_extensions: ClassVar[bool] = False
    """Whether a type can be extended only from its own package."""
    exact_generics: ClassVar[bool] = False
    """Whether a function type fits only its own arity, and a type variable fits exactly but loses a tie."""
    overrides_by_name: ClassVar[bool] = True
    """Whether a method overrides any inherited one that it matches. If not, `fulfils` says which it does."""
    inherits_field_types: ClassVar[bool] = False
    """Whether a field without a declared type takes the one that a base declares."""
    call_member: ClassVar[str] = "()"
    """The member that calling an instance calls."""
    root_type: ClassVar[str] = ""
    """The stub's type whose members every type has."""
    sequence_type: ClassVar[str] = ""
    """The stub's type whose members a tuple has."""
    delegate_type: ClassVar[str] = ""
    """The stub's type through which a wrapper passes on to its argument the members that it lacks."""
    conversions: ClassVar[Mapping[str, Sequence[str]]] = {}
    """For stub types that are complete, the others that they convert to implicitly, best first."""
    value_types: ClassVar[frozenset[str]] = frozenset()
    """The stub's types that a null does not fit."""
    widening: ClassVar[Sequence[str]] = ()
    """The stub's types that arithmetic gives, narrowest first."""

    def module(self, world: World, scope: Symbol, text: str) -> Found | None:
        """What an import's text means in `scope`: a file, a package, a library's name, or None if that is unknown."""
        return None

    def lookup(self, world: World, scope: Symbol, name: str, want: int) -> Found:
        """What a bare name means in `scope`. Replace this only where scopes do not nest as they are written."""
        return world.names.lookup(scope, name, want)

    def member(self, world: World, receiver: Type, name: str, want: int, file: Symbol) -> Found:
        """What `receiver.name` means in a file, or in the scope within it that the expression names."""
        return world.members.member(receiver, name, want, file)

    def extends(self, block: Symbol, symbol: Symbol, member: str) -> bool:
        """Whether an extension's `member`, or its bases if that is "", count as the type's."""
        return True

    def target(self, world: World, source: Symbol, symbol: Symbol) -> tuple[Symbol, bool] | None:
        """Where an edge to `symbol` ends, such as at a prototype's definition, and whether for sure; None drops it."""
        return symbol, True

    def fulfils(self, world: World, symbol: Symbol) -> Iterable[Symbol]:
        """What a function or a field implements, beyond what `overrides_by_name` finds."""
        return ()

    def by_arguments(self, world: World, file: Unit, name: Name, found: Found, arguments: Iterable[Type]) -> Found:
        """What a called name means, given what `lookup` has found."""
        return found

    def fit(self, world: World, value: Type, param: Type) -> int | None:
        """How well an argument fits a parameter, on the scale in `overloads.py`; None leaves it to the usual rules."""
        return None

    def converts(self, world: World, value: Type, param: Type) -> bool:
        """Whether an argument that is not of a parameter's type becomes one implicitly, as through a constructor."""
        return False

    def missing_member(self, world: World, module: Symbol, name: str, want: int) -> Found | None:
        """A member that a module or package does not define, such as a submodule."""
        return None

    def is_standard(self, module: str) -> bool:
        """Whether an import's text names the standard library."""
        return False

    def unbound(self, world: World, scope: Symbol, name: str, want: int) -> Found | None:
        """A name that no scope binds. By default it is the standard library's."""
        return world.library(self, name)

    def narrow(self, world: World, scope: Symbol, symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
        """Of namesakes in several files, those that `scope` sees. By default, the ones in the nearest folder."""
        here = scope.unit.path.split("/")
        nearness = [shared_depth(here, symbol.unit.path.split("/")) for symbol in symbols]
        best = max(nearness)
        return tuple(symbol for symbol, near in zip(symbols, nearness, strict=True) if near == best)

    def narrow_members(self, world: World, scope: Symbol, symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
        """The same for a type's members, inherited ones and extensions included. By default, all."""
        return symbols

    def sees_private_imports(self, world: World, scope: Symbol, module: Symbol) -> bool:
        """Whether a glob import of `module` in `scope` also brings what the module imports for itself."""
        return False

    def implicit_bases(self, world: World, symbol: Symbol) -> Iterable[Symbol]:
        """The interfaces that a type satisfies without saying so."""
        return ()
