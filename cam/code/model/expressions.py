"""The vocabulary in which every language describes itself to the resolver.

An expression is a tuple of an operation and its operands, and stands for a value. A declared type is written as a
value of that type, so one evaluator serves declarations and inference alike. `OPERANDS` says what each operand is.
"""

from cam.code.model import kinds

# What a name is wanted as. A language may keep these apart: in Java a field and a method can share a name.
VALUE = 1
CALLABLE = 2
TYPE = 4
MACRO = 8
ANY = VALUE | CALLABLE | TYPE | MACRO
HEADER = 16
"""Added to a want in a base list or a glob import's path, which cannot depend on what they themselves bring in."""

CALLS, REFERENCES, IMPLEMENTS, IMPORTS = kinds.CALLS, kinds.REFERENCES, kinds.IMPLEMENTS, kinds.IMPORTS

# Flags of a definition.
LOCAL = 1
"""Not found by name in its scope: it is reached through a `DEF` expression."""
EXTENSION = 2
"""A block that adds members and bases to the type `Def.type`, whose plain name it bears."""
TYPE_VARIABLE = 4
CONSTRUCTOR = 8
PROPERTY = 16
"""A method that is read like a field."""
STATIC = 32
"""A method that takes no receiver."""
SIGNATURE = 64
"""One of several signatures of a single function, as with Python's `@overload`."""
ABSTRACT = 128
PRIVATE = 256
"""Not seen through a glob import or from other files of a package, and overriding nothing."""
OBJECT = 512
"""Its name stands for its only instance: an object literal, a Kotlin or Scala `object`."""
FALLBACK = 1024
"""The variant for a build that is not the default one, so that it comes after its namesakes."""
ACCESSOR = 2048
"""A field that is also called like a method, as a record's component is."""
ALIAS = 4096
"""A variable that is declared to be the function which its `value` names, so that calling it calls that."""
OWN = 1 << 20
"""This bit and those above it, in flags and in wants, mean what a language's own rules take them to."""

CALL_MEMBER = "()"
"""The name of the member that calling an instance calls."""
NEW_MEMBER = "new()"
"""The name under which constructors are found."""
ANY_MEMBER = "*"
"""Stands for all of an extension's members, where extensions are local to a package."""
ANY_TYPE = "*"
"""The name of an extension that applies to every type within its type variable's bounds."""
TRAILING = "{}"
"""The keyword of a lambda that follows a call's parentheses, and goes to the last parameter."""

UNKNOWN = 0
"""()"""
NULL = 1
"""(): no value, which a union drops."""
NAME = 2
"""(name, scope, want): a name that is not a local variable."""
MEMBER = 3
"""(receiver, name, want), and then the scope if `Rules.member` needs it."""
DEF = 4
"""(definition): one in this file."""
MODULE = 5
"""(text, scope): what `Rules.module` makes of an import's text."""
PACKAGE = 6
"""(dotted name): a space that files share; see `Def.space`."""
SAME = 7
"""(expression): a placeholder that was filled in later."""
GENERIC = 8
"""(callee, *type arguments)"""
INSTANCE = 9
"""(type name, *type arguments): a value of the type that the expression names."""
STD = 10
"""(name, *type arguments): a value of a type in the language's stub."""
CLASS_OF = 11
"""(value): its type, as a value."""
THIS = 12
"""(scope): the instance of the type around the scope."""
SUPER = 13
"""(scope): the same, with its own members left out."""
CALL = 14
"""(callee, *arguments): the result. Calling a type constructs it."""
KEYWORD = 15
"""(name, value): a named argument. The name `*` marks one that is spread."""
FUNCTION = 16
"""(result, *parameter types): a function type, or a lambda."""
TUPLE = 17
"""(*members)"""
UNION = 18
"""(*alternatives)"""
FIRST = 19
"""(*values): the first that is known."""
REFINE = 20
"""(value, other): the value, with whatever it leaves unknown taken from the other."""
GUESS = 21
"""(value): edges that rest on it are `likely`."""
ARGUMENT = 22
"""(value, stub type, position): a type argument of the value, seen as that type; of its own type if that is ""."""
POSITION = 23
"""(value, position): a tuple's member."""
EXPECTED = 24
"""(callee, position, *arguments): the type that a call expects of one argument."""
PARAMETER = 25
"""(function, position): the type of a function's parameter."""
PAYLOAD = 26
"""(variant or record, value, position or name): what a pattern takes out of the value."""
WIDEST = 27
"""(*operands): the result of arithmetic, by `Rules.widening`."""
ALL_OF = 28
"""(*types): an intersection."""
WITHOUT = 29
"""(value, other): the value's alternatives that are not of the other's type, as after a failed type test."""
NARROWED = 30
"""(value, other): the value, once a test has shown it to be of the other's type."""

OPERANDS = {
    UNKNOWN: "",
    NULL: "",
    NAME: ".d.",
    MEMBER: "e..d",
    DEF: "d",
    MODULE: ".d",
    PACKAGE: ".",
    STD: ".e",
    THIS: "d",
    SUPER: "d",
    KEYWORD: ".e",
    ARGUMENT: "e..",
    POSITION: "e.",
    EXPECTED: "e.e",
    PARAMETER: "e.",
    PAYLOAD: "ee.",
    WITHOUT: "e",
    NARROWED: "e",
} | dict.fromkeys(
    (SAME, GENERIC, INSTANCE, CLASS_OF, CALL, FUNCTION, TUPLE, UNION, FIRST, REFINE, GUESS, WIDEST, ALL_OF), "e"
)
"""A letter an operand, the last repeating: `e` is an expression, `d` a definition and `.` plain data."""

REFERENCE_OPS = frozenset({NAME, MEMBER, DEF, MODULE, PACKAGE, SAME, GENERIC})
"""The operations that can name a definition, and so be the subject of a use."""


def member_key(family: str, space: str, name: str) -> str:
    """What a file provides when it defines `name` in a shared space."""
    return f"{family} {space} {name}"


def package_key(family: str, space: str) -> str:
    """What a file provides when it is in the shared space, or in one below it."""
    return f"{family} {space}"


def extension_key(family: str, space: str, type_name: str, member: str) -> str:
    """What a file provides when it adds `member` to a type from outside; the member "" stands for added bases."""
    return f"{family} {space} {type_name}+{member}"
