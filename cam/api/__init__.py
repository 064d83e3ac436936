"""The operations that every door calls: one method each, with plain typed results."""

from cam.api.core import Core


class Cam(Core):
    """A project's code graph and memories."""
