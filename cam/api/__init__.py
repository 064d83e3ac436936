"""The operations that every door calls: one method each, with plain typed results."""

from cam.api.admin import AdminOperations
from cam.api.bridge import BridgeOperations
from cam.api.explore import ExploreOperations


# These inherit the other groups of operations.
class Cam(AdminOperations, BridgeOperations, ExploreOperations):
    """A project's code graph and memories."""
