"""The tool that builds the code graph."""

from cam.api import Cam
from cam.mcp.tool import Tool


def _index(cam: Cam, *, force: bool = False) -> object:
    return cam.index() if force else cam.sync()


TOOLS = (
    Tool(
        "cam_index",
        _index,
        "Sync the code graph (force: rebuild it). Rarely needed: queries catch up by themselves.",
        effect="repeatable",
        graph=True,
    ),
)
