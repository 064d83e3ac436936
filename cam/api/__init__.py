"""The operations that every door calls: a method of `Cam` each, which also declares its parameters."""

from cam.api.facade import Cam

__all__ = ["Cam"]
