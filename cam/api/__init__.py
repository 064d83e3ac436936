"""The operations that every door calls: one method each, with plain typed results."""

from cam.api.admin import AdminOperations


# It inherits the other groups of operations.
class Cam(AdminOperations):
    """A project's code graph and memories."""
