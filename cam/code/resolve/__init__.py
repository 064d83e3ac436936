"""One resolver for all languages: from the facts of many files to the edges of one."""

from cam.code.resolve.linker import Resolver

__all__ = ["Resolver"]
