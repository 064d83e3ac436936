"""What the memory operations return, which is the JSON of their commands.

Times in results are Unix seconds.
"""

from typing import Literal, NotRequired, TypedDict

Origin = Literal["project", "user", "team"]
JobStatus = Literal["succeeded", "pending", "failed", "dead_letter", "cancelled"]
MemoryType = Literal["semantic", "episodic", "procedural", "identity"]
Label = str | int | None
"""A short, optional name, such as a topic or a session. Hosts number their messages, so a whole number will do."""


class AnchorState(TypedDict):
    path: str
    """Where the code is now, or was last."""
    state: Literal["current", "moved", "changed", "gone"]
    detail: NotRequired[str]
    """What changed."""
    detail_truncated: NotRequired[bool]
    """`mem show` has all of it."""
    changed_lines: NotRequired[list[int]]
    """In `mem show`: the numbers of the lines that are new or different, in the file as it is now."""
    touches: NotRequired[list[str]]
    """The names and values that the memory states and the change touches."""
    change: NotRequired[str]
    """If it has drifted: an id of the code as it is now."""


class MemoryRef(TypedDict):
    id: str
    summary: str


class AddedMemory(TypedDict):
    id: str
    parent_id: str | None
    supersedes_id: str | None
    summary: str
    anchors: list[AnchorState]
    similar: list[MemoryRef]
    redacted: int


class AddedBatch(TypedDict):
    memories: list[AddedMemory]


class _Described(TypedDict):
    id: str
    summary: str
    stale: bool
    needs_update: bool
    retention: float
    latest: bool
    age_days: int
    anchors: list[AnchorState]
    drifted: bool
    touches: NotRequired[list[str]]
    """Those of all its anchors. A memory that has any is likely to be false now."""
    change: NotRequired[str]
    """If it has drifted: what `mem confirm --seen` takes."""
    origin: Origin
    type: str
    created_at: int
    topic: NotRequired[str]
    session: NotRequired[str]
    role: NotRequired[str]
    """Only a conversation's message has one."""
    agent: NotRequired[str]
    target_agent: NotRequired[str]
    message_id: NotRequired[str]
    author: NotRequired[str]
    always: NotRequired[bool]
    """A standing rule."""
    links: NotRequired[list[str]]
    conflicts_with: NotRequired[list[str]]
    """The other ends of a forked chain."""
    superseded_by: NotRequired[list[str]]
    """The ends of its chain, when it is not one."""
    forgotten: NotRequired[bool]


class Ranking(TypedDict):
    """Why a hit stands where it does: its score is `relevance` times `factor`."""

    relevance: float
    factor: float
    ranks: dict[str, int]
    """Its place in each of the lists that were fused."""
    passage: str
    clear: bool
    """Whether the match is strong enough to show unasked."""
    via: NotRequired[str]
    """The older revision that matched, when this one was pulled in."""


class RecallHit(_Described):
    supersedes_id: NotRequired[str]
    body: str
    body_truncated: NotRequired[bool]
    score: float
    """It orders the hits of one answer."""
    confidence: float
    """From 0 to 1: how likely the memory is to be about the query. It means the same for every query."""
    weak: NotRequired[bool]
    """It does not fit, and is only among the nearest."""
    path: list[str]
    ranking: NotRequired[Ranking]


class MemoryPreview(_Described):
    preview: str
    updated_at: int


class MemoryEvent(TypedDict):
    at: int
    action: str
    reason: NotRequired[str]


class MemoryDetail(_Described):
    parent_id: str | None
    supersedes_id: str | None
    body: str
    updated_at: int
    recalled_at: int
    stability: float
    """In days: retention is exp(-t / stability), t days after `recalled_at`."""
    recalls: int
    cues: NotRequired[list[str]]
    supersedes: NotRequired[list[str]]
    linked_from: NotRequired[list[str]]
    sources: NotRequired[list[str]]
    history: NotRequired[list[MemoryEvent]]
    accepted: NotRequired[list[AnchorState]]
    """In `mem confirm`: the anchors that had drifted, as they stood."""
    diff: NotRequired[str]
    """In `mem log`: a unified diff from the revision before."""


class MemoryNode(TypedDict):
    id: str
    summary: str
    children: list["MemoryNode"]
    superseded: NotRequired[bool]
    conflicts_with: NotRequired[list[str]]


class Forgotten(TypedDict):
    id: str
    status: Literal["active", "forgotten", "purged"]
    redacted: NotRequired[int]
    related: NotRequired[list[str]]
    """After a purge: other revisions, sources and copies, which keep their own text."""
    note: NotRequired[str]


class ImportReport(TypedDict):
    imported: int
    duplicates: int
    redacted: int


class SharedMemory(TypedDict):
    id: str
    path: str
    created: bool


class WorkingState(TypedDict):
    current_task: str | None
    next_action: str | None
    blocked_reason: str | None
    expires_at: int
    redacted: NotRequired[int]


class Receipt(TypedDict):
    job_id: str
    status: JobStatus
    stored: int
    duplicates: int
    redacted: int
    turn_id: NotRequired[str]
    attempts: NotRequired[int]
    error: NotRequired[str]


class PreparedTurn(TypedDict):
    turn_id: str
    status: Literal["prepared"]
    injectable_context: str
    trust_boundary: str
    receipt: Receipt
    """For the user's message, which may be `pending`."""


class JobCounts(TypedDict):
    succeeded: int
    pending: int
    failed: int
    dead_letter: int
    cancelled: int


class HandoffPaths(TypedDict):
    task_dir: str
    task_file: str


class Handoff(TypedDict):
    type: Literal["t2a.handoff"]
    t2a_version: str
    task_id: str
    local: HandoffPaths
    redacted: NotRequired[int]
    remaining: NotRequired[int]
    """Events left for another `consolidate`."""


class Finding(TypedDict):
    path: str
    message: str


class Validation(TypedDict):
    task_id: str
    valid: bool
    findings: list[Finding]


class CommittedOperation(TypedDict):
    op: str
    id: str
    summary: str
    supersedes_id: NotRequired[str]
    drifted: NotRequired[bool]
    """After a confirm: its code changed after the task was made, and that change is still to be reviewed."""


class Committed(TypedDict):
    task_id: str
    decision: str
    memories: list[CommittedOperation]
    already_committed: NotRequired[bool]


class CurrentMemory(TypedDict):
    id: str
    topic: str | None
    type: str
    summary: str
    body: str
    origin: Origin


class SkippedShared(TypedDict):
    path: str
    reason: str


class MemoryStatus(TypedDict):
    solutions: int
    """The project's written memories, every revision counted, without the forgotten."""
    messages: int
    team_memories: int
    user_memories: int
    current_memories: dict[Origin, int]
    """The written memories that nothing supersedes. The counts above take in earlier revisions too."""
    memory_db: str
    pending_writes: int
    dead_letters: int
    shared_skipped: list[SkippedShared]
    restorable: int
    """Memories in a backup that the store lacks."""
    not_backed_up: int
    """Memories that have changed since the last backup."""
    memory_problems: list[str]


class MemoryRepair(TypedDict):
    restored: int
    set_aside: list[str]
    lost: NotRequired[bool]
    """Memories were deleted before any backup had them."""
