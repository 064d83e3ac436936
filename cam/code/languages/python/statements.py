"""Python's control flow, as far as it changes what a variable holds."""

from __future__ import annotations

from tree_sitter import Node

from cam.code.extract.syntax import child, parts, text
from cam.code.languages.python.definitions import Definitions
from cam.code.model import expressions as ops
from cam.code.model.facts import NO_VALUE, NOTHING, Expr

_EXITS = frozenset({"return_statement", "raise_statement", "continue_statement", "break_statement"})


class PythonWalker(Definitions):
    def _branch(self, mark: int, body: Node | None, outcomes: list[dict[str, Expr]]) -> None:
        """Walk one of several bodies, and note what it leaves bound if control can leave it at its end."""
        self.children(body)
        bound = self.release(mark)
        statements = parts(body)
        if statements and statements[-1].type in _EXITS:
            # Its variables are still the function's.
            bound = {name: value for name, value in bound.items() if name not in self.locals}
            for name, value in bound.items():
                self.alias(name, NO_VALUE if value else value)
        else:
            outcomes.append(bound)

    def on_if_statement(self, node: Node) -> None:
        outcomes: list[dict[str, Expr]] = []
        failed: list[Node | None] = []
        for clause in (node, *node.children_by_field_name("alternative")):
            condition = clause.child_by_field_name("condition")
            self.walk(condition)
            mark = self.mark()
            for earlier in failed[-4:]:
                self.narrow(earlier, False)
            self.narrow(condition, True)
            self._branch(mark, clause.child_by_field_name("consequence" if condition else "body"), outcomes)
            failed.append(condition)
        if failed[-1] is not None:
            mark = self.mark()
            for earlier in failed[-4:]:
                self.narrow(earlier, False)
            outcomes.append(self.release(mark))
        self.merge(outcomes)

    def on_for_statement(self, node: Node) -> None:
        item = self.item_of(self.field(node, "right"), asynchronous=node.children[0].type == "async")
        self.pattern(node.child_by_field_name("left"), item)
        self._loop(node)

    def on_while_statement(self, node: Node) -> None:
        self.field(node, "condition")
        self._loop(node)

    def _loop(self, node: Node) -> None:
        mark = self.mark()
        with self.out_of_order():
            self.narrow(node.child_by_field_name("condition"), True)
            self.children(node.child_by_field_name("body"))
        self.merge([self.release(mark), {}])
        self.field(node, "alternative")

    def on_try_statement(self, node: Node) -> None:
        self.children(node.child_by_field_name("body"))
        outcomes: list[dict[str, Expr]] = []
        for clause in node.named_children:
            if clause.type == "except_clause":
                mark = self.mark()
                *caught, body = parts(clause)
                for each in caught:
                    if each.type == "as_pattern":
                        self.pattern(each.child_by_field_name("alias"), self.type(each.named_children[0]))
                    else:
                        self.walk(each)
                self._branch(mark, body, outcomes)
        otherwise = child(node, "else_clause")
        self._branch(self.mark(), otherwise and otherwise.child_by_field_name("body"), outcomes)
        self.merge(outcomes)
        self.walk(child(node, "finally_clause"))

    def on_as_pattern(self, node: Node) -> None:
        """`manager as target`, in a `with`."""
        manager = self.walk(node.named_children[0])
        entered = self.first(self.send(manager, "__enter__"), self.awaited(self.send(manager, "__aenter__")))
        self.pattern(node.child_by_field_name("alias"), entered)

    def on_match_statement(self, node: Node) -> None:
        subject = node.child_by_field_name("subject")
        value = self.walk(subject)
        outcomes: list[dict[str, Expr]] = [{}]
        for case in parts(node.child_by_field_name("body")):
            mark = self.mark()
            for pattern in parts(case):
                matched = self._case(pattern, value) if pattern.type == "case_pattern" else value
                if matched != value and text(subject) in self.locals:
                    self.bind(text(subject), matched)
            self.field(case, "guard")
            self._branch(mark, case.child_by_field_name("consequence"), outcomes)
        self.merge(outcomes)

    def _case(self, pattern: Node, value: Expr) -> Expr:
        """Bind a `case` pattern's names, and return what the subject is known to be."""
        matched, queue = value, [(pattern, value, True)]
        for node, part, whole in queue:
            inner = parts(node)
            if node.type == "class_pattern":
                instance = self.instance(self._dotted(inner[0]))
                matched = instance if whole else matched
                queue += [(each, instance, False) for each in inner[1:]]
            elif node.type == "keyword_pattern":
                queue += [(each, self.member(part, text(inner[0])), False) for each in inner[1:]]
            elif node.type == "dotted_name" and len(inner) > 1:
                self._dotted(node)
            elif node.type == "identifier":
                self.bind(text(node), matched if whole else part if self.is_a(part, ops.Member) else NOTHING)
            elif node.type == "as_pattern" and (shape := child(inner[0], "class_pattern")):
                with self.unrecorded():
                    self.bind(text(inner[-1]), self.instance(self._dotted(parts(shape)[0])))
                queue.append((inner[0], part, whole))
            elif node.type in ("case_pattern", "as_pattern", "dotted_name"):
                queue += [(each, part, whole and each.type != "identifier") for each in inner]
            else:
                queue += [(each, NOTHING, False) for each in inner]
        return matched

    def _dotted(self, node: Node) -> Expr:
        head, *rest = parts(node)
        value = self.identifier(head)
        for name in rest:
            value = self.access(value, name)
        return value

    def on_assert_statement(self, node: Node) -> None:
        self.children(node)
        self.narrow(node.named_children[0], True)

    def on_return_statement(self, node: Node) -> None:
        self.returns(self.last(node) if node.named_child_count else NO_VALUE)

    def on_yield(self, node: Node) -> None:
        value = self.last(node)
        self.yields.append(self.item_of(value) if child(node, "from") else value)

    def on_global_statement(self, node: Node) -> None:
        self.outer_names.update(text(each) for each in parts(node))

    on_nonlocal_statement = on_global_statement
