"""A client for an OpenAI-compatible chat endpoint."""

from __future__ import annotations

import json
import time
from http.client import HTTPException
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from eval.harness import EvalError

Message = dict[str, str]

_ATTEMPTS = 4
_TIMEOUT = 300
_JUDGE = (
    "You grade an answer against a reference. It is right if it states the reference's facts and contradicts none. "
    "Reply with the one word RIGHT or WRONG."
)


class Reply(NamedTuple):
    text: str
    prompt_tokens: int | None
    """By the endpoint's own count, if it gives one."""


class Endpoint(NamedTuple):
    base_url: str
    model: str
    key: str

    def ask(self, messages: list[Message]) -> Reply:
        if not self.base_url.startswith(("http://", "https://")):
            raise EvalError(f"--base-url must start with http:// or https://, not {self.base_url!r}")
        url = self.base_url.rstrip("/") + "/chat/completions"
        body = json.dumps({"model": self.model, "messages": messages, "temperature": 0}).encode()
        request = Request(url, body, {"Content-Type": "application/json"})
        request.add_unredirected_header("Authorization", f"Bearer {self.key}")
        data = _fetch(request)
        try:
            found = json.loads(data)
            return Reply(
                found["choices"][0]["message"]["content"] or "", (found.get("usage") or {}).get("prompt_tokens")
            )
        except (ValueError, LookupError, TypeError) as error:
            raise EvalError(f"{url} did not answer with a chat completion; check --base-url") from error

    def grade(self, question: str, reference: str, answer: str) -> bool:
        case = json.dumps({"question": question, "reference": reference, "answer": answer})
        verdict = self.ask([{"role": "system", "content": _JUDGE}, {"role": "user", "content": case}]).text
        return verdict.strip(" *\n").upper().startswith("RIGHT")


def _fetch(request: Request, attempt: int = 1) -> bytes:
    try:
        with urlopen(request, timeout=_TIMEOUT) as response:
            return bytes(response.read())
    except HTTPError as error:
        error.close()
        if attempt == _ATTEMPTS or not (error.code == 429 or error.code >= 500):
            raise EvalError(f"{request.full_url} answered {error.code}; check the key and --model") from error
    except (OSError, HTTPException) as error:
        raise EvalError(f"cannot reach {request.full_url} ({error}); check --base-url, or pass --no-llm") from error
    time.sleep(0.25 * 4 ** (attempt - 1))
    return _fetch(request, attempt + 1)
