"""The tool that answers from both the code and the memories."""

from cam.api import Cam
from cam.mcp.tool import Tool

TOOLS = (
    Tool(
        "cam_context",
        Cam.context,
        "Start here: working state, memories, and the code that matters with its callers and tests. "
        "No task gives an orientation.",
        notes={"budget": "tokens"},
        unlisted=("order", "axis", "timezone", "now"),
        effect="writes",
        graph=True,
    ),
)
