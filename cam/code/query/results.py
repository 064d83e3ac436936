"""What the graph's queries answer, exactly as the commands print it."""

from typing import Literal, NotRequired, TypedDict

Direction = Literal["in", "out"]
Confidence = Literal["certain", "likely", "possible"]
Why = Literal[
    "unresolved",
    "template",
    "symbol",
    "string",
    "keyword argument",
    "import",
    "unparsed",
    "config",
    "library object",
    "unindexed",
    "convention",
    "decorator",
    "special",
    "override",
    "object",
    "library base",
    "built name",
    "mention",
]
"""Why a place is a possible use, in the order that they are listed."""


class MemoryNote(TypedDict):
    """A memory about the code in an answer."""

    id: str
    summary: str
    drifted: NotRequired[bool]
    """Only if true: the code has changed since the memory was written or confirmed."""
    touches: NotRequired[list[str]]
    """The names and values that it states and that change touches."""


class Entry(TypedDict):
    """A folder, a file or a symbol. `path` is what `ls` and `read` take."""

    name: str
    kind: str
    path: str
    document: NotRequired[bool]
    """Only if true: it is a file that is not source."""
    start_line: NotRequired[int]
    end_line: NotRequired[int]


class Source(TypedDict):
    """An outline, a file, some lines, a section, or a symbol from its first decorator or doc comment on."""

    status: Literal["ok"]
    kind: str
    path: str
    id: NotRequired[str]
    file_path: str
    start_line: NotRequired[int]
    end_line: NotRequired[int]
    source: str
    handlers: NotRequired[list["Source"]]
    """Of a route that has no body of its own."""
    memories: NotRequired[list[MemoryNote]]


class Resolved(TypedDict):
    id: str
    name: str
    qualified_name: str
    kind: str
    file_path: str
    start_line: int


class Candidate(Resolved):
    end_line: int
    score: float


class Ambiguous(TypedDict):
    """Several symbols answer to the name. Ask again with a candidate's `id`."""

    status: Literal["ambiguous"]
    symbol: str
    total_candidates: int
    candidates: list[Candidate]
    message: str


class Ref(Resolved):
    """One use. The node is its far end; `line` and `text` are the use's, in the file of whichever end makes it."""

    line: int
    edge: str
    confidence: Confidence
    text: str
    via: NotRequired[str]
    """The base or interface method that the use names."""
    depth: NotRequired[int]
    """The number of edges from the symbol, where it is more than one."""
    reached_from: NotRequired[str]
    """With `depth`: the id of the use's near end."""
    unresolved: NotRequired[str]
    """In `possible_refs`: the name that could not be resolved. The node is then the one that uses it."""
    why: NotRequired[Why]
    """In `possible_refs`: what kind of place it is."""


class Refs(TypedDict):
    status: Literal["ok"]
    symbol: str
    direction: Direction
    resolved: Resolved
    total: int
    offset: NotRequired[int]
    refs: list[Ref]
    possible: int
    possible_refs: NotRequired[list[Ref]]
    first_possible: NotRequired[list[Ref]]
    """The first few of `possible_refs`, where there is no use and they were not asked for."""
    mentions: int
    """The lines of comments and prose that hold its name."""
    mention_refs: NotRequired[list[Ref]]
    tests_left_out: NotRequired[int]
    possible_left_out: NotRequired[int]
    """With `--no-tests`: the uses, and the possible ones, that stand in test code."""
    to: NotRequired[Resolved]
    paths: NotRequired[list[list[Ref]]]
    """With `--to`, in place of `refs`: each row is a step, and its node the one that the step reaches."""
    memories: NotRequired[list[MemoryNote]]


class Hit(Resolved):
    path: str
    end_line: int


class Found(TypedDict):
    query: str
    total_matches: int
    hits: list[Hit]


class UnusedSymbol(Hit):
    exported: bool
    """Whether code outside the project could name it."""


class Unused(TypedDict):
    total: int
    symbols: list[UnusedSymbol]


class SearchHit(Hit):
    signature: str
    score: float
    line: int
    """The line that matches best."""
    text: str
    """That line."""


class Searched(TypedDict):
    query: str
    hits: list[SearchHit]


class ExportedNode(Resolved):
    type: Literal["node"]
    end_line: int


class ExportedEdge(TypedDict):
    type: Literal["edge"]
    source: str
    target: str
    kind: str
    line: int
    confidence: Literal["certain", "likely"]
