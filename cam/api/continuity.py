"""Conversations, working state, and consolidation by the host agent."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from cam.api.memory import HIDDEN, MemoryOperations, english_only
from cam.base.errors import CamError
from cam.memory.model.results import Committed, Handoff, JobCounts, PreparedTurn, Receipt, Validation, WorkingState

if TYPE_CHECKING:
    from cam.memory.continuity.spool import Spool

_RELATED = 8
_MOST_WAIT = 3_600


class ContinuityOperations(MemoryOperations):
    def state_set(
        self,
        *,
        task: str | None = None,
        next: str | None = None,
        blocked: str | None = None,
        ttl: int = 86_400,
        agent: str | None = None,
    ) -> WorkingState:
        """Record the work in hand for `ttl` seconds. Another task starts afresh; otherwise the rest stays."""
        from cam.memory.continuity import state

        store = self._memories.store()
        stored = state.put(store, agent, task, next, blocked, ttl, self._clock())
        self._after_write(store)
        return stored

    def state_get(self, *, agent: str | None = None) -> WorkingState | None:
        """The work in hand, unless it has expired."""
        from cam.memory.continuity import state

        return state.get(self._memories.store(), agent, self._clock())

    def state_clear(self, *, agent: str | None = None) -> None:
        """Drop the work in hand."""
        from cam.memory.continuity import state

        state.clear(self._memories.store(), agent)

    def ingest(self, conversation: Mapping[str, Any], *, wait: float = 2.0, hash_embed: bool = False) -> Receipt:
        """Store `{session_id, scope?, idempotency_key?, messages}`, each message once.

        If the database is not free within `wait` seconds, the write goes to the spool and is `pending`.
        """
        from cam.memory.continuity import conversations

        job = conversations.job_for(conversation, self._clock())
        spool = self._spool(user=conversations.is_for_user(conversation))
        return spool.submit(job, wait=_seconds(wait), hash_embed=hash_embed)

    def turn_prepare(
        self,
        content: str,
        *,
        session: str = "default",
        turn: str | None = None,
        message_id: str | None = None,
        agent: str | None = None,
        hash_embed: bool = False,
    ) -> PreparedTurn:
        """Record the user's message to `agent`, and return the context for answering it."""
        from cam.base import boundary
        from cam.memory.continuity import conversations
        from cam.memory.model import fields, limits
        from cam.memory.model.memory import digest, new_id

        session = conversations.required_label(session, "the session")
        if turn is None:
            turn = new_id() if message_id is None else digest(session, message_id)[:12]
        turn = conversations.required_label(turn, "the turn")
        text = fields.Cleaner().text(content, "the content", limits.BODY)
        # Before the message is stored, and without what a first try stored: it would be its own best match.
        before = HIDDEN.set(conversations.ids_of_turn(self._memories.own, session, turn, message_id))
        try:
            context = self._turn_context(text, agent=agent, hash_embed=hash_embed)
        finally:
            HIDDEN.reset(before)
        message = {"message_id": message_id, "role": "user", "content": content, "target_agent_id": agent}
        return {
            "turn_id": turn,
            "status": "prepared",
            "injectable_context": context,
            "trust_boundary": boundary.LABEL,
            "receipt": self._record_turn(session, turn, message),
        }

    def turn_commit(
        self,
        content: str,
        *,
        turn: str,
        session: str | None = None,
        message_id: str | None = None,
        agent: str | None = None,
    ) -> Receipt:
        """Record `agent`'s answer in a prepared turn. Repeating it returns the first receipt."""
        from cam.memory.continuity.conversations import required_label

        turn = required_label(turn, "the turn")
        sessions = self._spool().sessions_of_turn(turn)
        if session is not None:
            sessions &= {required_label(session, "the session")}
        if not sessions:
            raise CamError("not_found", f"the turn {turn} was not prepared; run `cam turn prepare` first")
        if len(sessions) > 1:
            raise CamError("usage", f"several conversations have a turn {turn}; name one with --session")
        message = {"message_id": message_id, "role": "assistant", "content": content, "agent_id": agent}
        return self._record_turn(sessions.pop(), turn, message)

    def job(self, id: str, *, wait: float = 0, cancel: bool = False) -> Receipt:
        """A conversation write's receipt, after waiting up to `wait` seconds for a pending one, or cancelling it."""
        from cam.memory.model.fields import plain

        job_id = plain(id, "the job's id", 200).strip()
        for spool in self._spools():
            if receipt := spool.job(job_id, wait=_seconds(wait), cancel=cancel):
                return receipt
        raise CamError("not_found", f"there is no job {job_id}; use the whole job_id of a receipt")

    def reconcile(self, *, wait: float = 2.0, retry: bool = False, cancel: bool = False) -> JobCounts:
        """Try the spooled writes, with `retry` the dead letters too, or `cancel` them all; count them by status."""
        first, *others = (spool.reconcile(wait=_seconds(wait), retry=retry, cancel=cancel) for spool in self._spools())
        for counts in others:
            for status in ("succeeded", "pending", "failed", "dead_letter", "cancelled"):
                first[status] += counts[status]
        return first

    def remember(self, fact: str, *, user: bool = False, hash_embed: bool = False) -> Handoff:
        """Journal a raw fact, and write a task in which the host agent decides what it changes."""
        from cam.memory.continuity.handoff import tasks
        from cam.memory.model import fields, limits

        clean = fields.Cleaner()
        text = clean.text(fact, "the fact", limits.QUERY)
        store = self._memories.store(user=user)
        related = self._related([text], user=user, hash_embed=hash_embed)
        handoff = tasks.create(store, "remember", [], related, self._clock(), english=english_only(), fact=text)
        if clean.redacted:
            handoff["redacted"] = clean.redacted
        self._after_write(store)
        return handoff

    def consolidate(
        self, *, session: str | None = None, drifted: bool = False, user: bool = False, hash_embed: bool = False
    ) -> Handoff:
        """Write a task for a conversation's undigested messages (the last one's by default), or for what drifted."""
        from cam.memory.continuity.handoff import tasks
        from cam.memory.model import fields

        if drifted and (session is not None or user):
            raise CamError("usage", "--drifted takes neither --session nor --user; make two tasks")
        store = self._memories.store(user=user)
        self._after_write(store)
        if drifted:
            events, related, remaining = self._drifted_events()
        else:
            events, remaining = tasks.undigested(store, fields.Cleaner().label(session, "the session"))
            related = self._related([event["text"] for event in events], user=user, hash_embed=hash_embed)
        if not events:
            missing = "no memory has drifted" if drifted else f"{session or 'cam'} has no undigested messages"
            raise CamError("not_found", f"there is nothing to consolidate: {missing}")
        kind = "drifted" if drifted else "session"
        handoff = tasks.create(store, kind, events, related, self._clock(), english=english_only())
        if remaining:
            handoff["remaining"] = remaining
        return handoff

    def mem_validate(self, dir: str | os.PathLike[str]) -> Validation:
        """Check a task's `output.json` against its schema, then against the memories."""
        from cam.memory.continuity.handoff import checks, tasks

        return checks.validate(tasks.find(self._memories.stores(), dir, self.root), english=english_only())

    def mem_commit(self, dir: str | os.PathLike[str]) -> Committed:
        """Apply a validated task, atomically and once."""
        from cam.memory.continuity.handoff import commit, tasks

        task = tasks.find(self._memories.stores(), dir, self.root)
        committed = commit.commit(task, self._pinner(), self._clock(), english=english_only())
        self._after_write(task.store)
        return committed

    def _turn_context(self, content: str, *, agent: str | None, hash_embed: bool) -> str:
        """What to put before the model for this message, inside the boundary. The bridge supplies it."""
        raise NotImplementedError

    def _record_turn(self, session: str, turn: str, message: dict[str, Any]) -> Receipt:
        from cam.memory.continuity import conversations
        from cam.memory.continuity.spool import WAIT_SECONDS
        from cam.memory.model.memory import digest

        role = message["role"]
        named = message if message["message_id"] is not None else {**message, "message_id": f"{turn}:{role}"}
        conversation = {"session_id": session, "idempotency_key": digest(session, turn, role), "messages": [named]}
        job = conversations.job_for(conversation, self._clock(), turn=turn)
        return self._spool().submit(job, wait=WAIT_SECONDS, hash_embed=False)

    def _spool(self, *, user: bool = False) -> Spool:
        from cam.memory.continuity.spool import Spool

        # Not `store()`, whose catching up may wait for the database.
        return Spool(self._memories.users if user else self._memories.own, self._clock)

    def _spools(self) -> list[Spool]:
        return [self._spool(user=user) for user in ((True,) if self._project.too_wide else (False, True))]

    def _related(self, texts: list[str], *, user: bool, hash_embed: bool) -> list[dict[str, Any]]:
        """The current memories of one store that these texts bear on, the best first."""
        from cam.memory.continuity.handoff.tasks import MOST_RELATED, related

        scores: dict[str, tuple[float, dict[str, Any]]] = {}
        for text in texts:
            for hit in self._recall(
                text[:2_000],
                {"messages": False, "origin": "user" if user else None},
                limit=_RELATED,
                refresh=False,
                hash_embed=hash_embed,
            ):
                if user == (hit["origin"] == "user"):
                    scores[hit["id"]] = scores.get(hit["id"], (0, {}))[0] + hit["score"], related(hit)
        return [memory for _, memory in sorted(scores.values(), key=lambda pair: -pair[0])[:MOST_RELATED]]

    def _drifted_events(self) -> tuple[list[dict[str, Any]], list[dict[str, Any]], int]:
        from cam.memory.continuity.handoff import tasks
        from cam.memory.model import limits

        drifted = self.mem_list(drifted=True, order="asc", limit=limits.RECORDS)
        shown = [self.mem_show(memory["id"]) for memory in drifted[: tasks.MOST_RELATED]]
        events = [
            {"event_id": memory["id"], "kind": "drift", "text": memory["summary"], "anchors": memory["anchors"]}
            for memory in shown
        ]
        return events, [tasks.related(memory) for memory in shown], len(drifted) - len(shown)


def _seconds(wait: float) -> float:
    if isinstance(wait, bool) or not isinstance(wait, int | float) or not 0 <= wait <= _MOST_WAIT:
        raise CamError("usage", f"wait must be from 0 to {_MOST_WAIT} seconds, not {wait!r}")
    return wait
