"""Answers and failures as every door sends them."""

from __future__ import annotations

import json

from cam.base.errors import CamError


def compact(value: object) -> str:
    """JSON on one line."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def explain(error: Exception) -> CamError:
    """Any failure as a `CamError`."""
    if isinstance(error, CamError):
        return error
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return CamError("io", f"{place}{error.strerror or error}; check the path, its permissions and the free space")
    if isinstance(error, UnicodeEncodeError):
        return CamError("usage", "an argument is not valid Unicode; pass it as UTF-8")
    if isinstance(error, OverflowError):
        return CamError("usage", "a number is too large; pass a smaller one")
    if isinstance(error, MemoryError):
        return CamError("limit", "out of memory; narrow the request, or exclude folders in .camignore")
    return CamError(
        "error", f"unexpected {type(error).__name__}: {error}; run `cam doctor`, or set CAM_DEBUG=1 to see where"
    )


def error_object(error: CamError) -> dict[str, dict[str, str]]:
    return {"error": {"code": error.code, "message": error.message}}
