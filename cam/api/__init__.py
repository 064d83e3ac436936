"""The operations that every door calls: one method each, with plain typed results."""

from cam.api.admin import AdminOperations
from cam.api.bridge import BridgeOperations
from cam.api.continuity import ContinuityOperations
from cam.api.explore import ExploreOperations
from cam.api.graph import GraphOperations
from cam.api.index import IndexOperations
from cam.api.memory import MemoryOperations


class Cam(
    AdminOperations,
    BridgeOperations,
    ExploreOperations,
    ContinuityOperations,
    MemoryOperations,
    GraphOperations,
    IndexOperations,
):
    """A project's code graph and memories."""
