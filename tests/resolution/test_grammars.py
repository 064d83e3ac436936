"""The node types and fields that the walkers name are their grammars' own. A misspelt one would fail silently."""

import ast
import inspect
from collections import defaultdict

import pytest

from cam.code import languages
from cam.code.extract.parsing import grammar
from cam.code.index import frontend
from cam.code.languages.kit import Kit

LANGUAGES = defaultdict(list)
for name in languages.NAMES:
    LANGUAGES[languages.load(name).walker.__name__].append(name)

IN_OTHER_RELEASES = {"CSharpWalker": {"tuple_pattern", "documentation_comment", "parenthesized_variable_designation"}}
"""What only some of the supported releases of a grammar have: tree-sitter-c-sharp 0.23 differs from 0.25."""

TAKE_TYPES = {"child", "each_of", "after", "following"}
TAKE_FIELDS = {"child_by_field_name", "children_by_field_name", "field", "typed_field"}


def vocabulary(walker):
    """The node types and the fields of the grammars that a walker serves."""
    types, fields = {"ERROR", *IN_OTHER_RELEASES.get(walker, ())}, set()
    for each in (grammar(languages.load(name).grammar) for name in LANGUAGES[walker]):
        kinds = range(each.node_kind_count)
        types |= {
            each.node_kind_for_id(n) for n in kinds if each.node_kind_is_visible(n) or each.node_kind_is_supertype(n)
        }
        fields |= {each.field_name_for_id(n + 1) for n in range(each.field_count)}
    return types, fields


def strings(nodes, constants):
    """Those that are written out, alone or in a collection, or that a module's constant holds."""
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        elif isinstance(node, ast.Tuple | ast.Set | ast.Starred):
            yield from strings(ast.iter_child_nodes(node), constants)
        elif isinstance(node, ast.Dict):
            yield from strings(node.keys, constants)
        elif isinstance(node, ast.Name) and node.id.isupper():
            held = constants[node.id]
            yield from [held] if isinstance(held, str) else held


def named_in(module):
    """The node types and the fields that a module's code compares with or asks for."""
    types, fields = set(), set()
    for node in ast.walk(ast.parse(inspect.getsource(module))):
        if isinstance(node, ast.Compare) and getattr(node.left, "attr", "") == "type":
            types.update(strings(node.comparators, vars(module)))
        elif isinstance(node, ast.Call):
            called = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            if called in TAKE_TYPES | TAKE_FIELDS:
                (types if called in TAKE_TYPES else fields).update(strings(node.args, vars(module)))
            elif called == "get" and getattr(node.args[0], "attr", "") == "type":
                types.update(strings([node.func.value], vars(module)))
    return types, fields


@pytest.mark.parametrize("name", LANGUAGES)
def test_each_handler_names_a_node_type(name):
    walker = frontend.load(LANGUAGES[name][0]).walker
    named = {*walker._walkers, *walker._typers, *walker._binders, *walker.lambdas, *walker.layout_blocks}
    assert named | getattr(walker, "exits", set()) <= vocabulary(name)[0]


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_walkers_code_names_real_node_types_and_fields(name):
    classes = [each for each in frontend.load(LANGUAGES[name][0]).walker.__mro__ if each not in Kit.__mro__]
    named = [named_in(module) for module in {inspect.getmodule(each) for each in classes}]
    types, fields = vocabulary(name)
    assert {each for found, _ in named for each in found} - types == set()
    assert {each for _, found in named for each in found} - fields == set()
