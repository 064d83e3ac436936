"""Multi-turn tokens: the same conversations, once over a dump of everything and once over `cam context`.

With a key in CAM_EVAL_API_KEY or DEEPSEEK_API_KEY, a model answers each turn and grades the answers. Without one, this
counts prompt tokens and whether the retrieved text holds the evidence, and claims no accuracy.
"""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam.base.project import env
from eval import harness, recalling
from eval.llm_multiturn import tracks
from eval.llm_multiturn.chat import Endpoint, Message

TURNS = 5
"""In one conversation."""
SYSTEM = (
    "Answer the developer's questions about their project briefly, from the material given. Say if it is not there."
)


class Outcome(NamedTuple):
    tokens: int
    right: bool | None
    counted_by_endpoint: bool


def converse(endpoint: Endpoint | None, dump: str | None, turns: list[tracks.Turn]) -> list[Outcome]:
    """One conversation. The dump is sent with every turn; what cam retrieved, only with its own."""
    history: list[Message] = [{"role": "system", "content": SYSTEM if dump is None else f"{SYSTEM}\n\n{dump}"}]
    outcomes = []
    for turn in turns:
        content = f"{turn.retrieved}\n\n{turn.question}" if dump is None else turn.question
        messages = [*history, {"role": "user", "content": content}]
        estimate = -(-sum(len(message["content"]) for message in messages) // 4)
        # Without a model, the reference answer stands in for the length of its reply.
        answer, counted = endpoint.ask(messages) if endpoint else (turn.answer, None)
        right = endpoint.grade(turn.question, turn.answer, answer) if endpoint else None
        outcomes.append(Outcome(counted or estimate, right, bool(counted)))
        history += [{"role": "user", "content": turn.question}, {"role": "assistant", "content": answer}]
    return outcomes


def measure(track: tracks.Track, endpoint: Endpoint | None, workers: int) -> dict[str, Any]:
    if not track.turns:
        raise harness.EvalError(f"{track.source} has no questions")
    conversations = [track.turns[start : start + TURNS] for start in range(0, len(track.turns), TURNS)]
    result: dict[str, Any] = {"source": track.source, "questions": len(track.turns)}
    for arm, dump in (("dump", track.dump), ("cam", None)):
        held = harness.each(partial(converse, endpoint, dump), conversations, workers, f"Conversations over {arm}")
        outcomes = [outcome for conversation in held for outcome in conversation]
        result[arm] = {
            "prompt_tokens": sum(outcome.tokens for outcome in outcomes),
            "counted_by": "endpoint" if all(each.counted_by_endpoint for each in outcomes) else "characters / 4",
        }
        if endpoint:
            result[arm]["accuracy"] = harness.mean([bool(outcome.right) for outcome in outcomes])
    present = {turn.question: tracks.holds(turn.retrieved, turn.evidence) for turn in track.turns}
    kinds = {
        turn.kind: [present[each.question] for each in track.turns if each.kind == turn.kind] for turn in track.turns
    }
    return result | {
        "fewer_tokens": round(1 - result["cam"]["prompt_tokens"] / result["dump"]["prompt_tokens"], 4),
        "evidence": harness.mean([present[turn.question] for turn in track.turns]),
        "evidence_by_kind": {kind: f"{sum(found)} of {len(found)}" for kind, found in sorted(kinds.items())},
        "missed": [question for question, found in present.items() if not found],
    }


def main() -> None:
    flags = recalling.parser(__doc__)
    flags.add_argument("--track", choices=("memory", "code", "both"), default="both")
    flags.add_argument(
        "--questions", default="flask", help="flask (to report), gin or pytest (to tune), or a TOML file"
    )
    flags.add_argument("--budget", type=harness.positive, default=2000, help="tokens for each turn's context")
    flags.add_argument("--base-url", default=env("CAM_EVAL_BASE_URL") or "https://api.deepseek.com")
    flags.add_argument("--model", default=env("CAM_EVAL_MODEL") or "deepseek-chat")
    flags.add_argument("--no-llm", action="store_true", help="ask no model, even with a key")
    options = flags.parse_args()
    key = None if options.no_llm else env("CAM_EVAL_API_KEY") or env("DEEPSEEK_API_KEY")
    endpoint = Endpoint(options.base_url, options.model, key) if key else None
    result: dict[str, Any] = {"model": endpoint and endpoint.model, "budget": options.budget, "tracks": {}}
    if options.track != "code":
        result["embedder"] = recalling.settle_embedder(options)
        result["tracks"]["memory"] = measure(tracks.memory(options.budget), endpoint, options.workers)
    if options.track != "memory":
        result["tracks"]["code"] = measure(tracks.code(options.questions, options.budget), endpoint, options.workers)
    header = ["track", "questions", "dump tokens", "cam tokens", "fewer", "evidence", "dump accuracy", "cam accuracy"]
    rows = [
        [
            *(name, found["questions"], found["dump"]["prompt_tokens"], found["cam"]["prompt_tokens"]),
            *(found["fewer_tokens"], found["evidence"]),
            *(found[arm].get("accuracy", "not measured") for arm in ("dump", "cam")),
        ]
        for name, found in result["tracks"].items()
    ]
    harness.report("llm_multiturn", result, options, harness.table(header, rows))


if __name__ == "__main__":
    harness.run(main)
