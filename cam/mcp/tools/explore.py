"""Tools that rank code."""

from cam.api import Cam
from cam.mcp.tool import Tool

TOOLS = (
    Tool("cam_search", Cam.search, "Find code from a description, when you do not know its name.", graph=True),
    Tool(
        "cam_impact",
        Cam.impact,
        "Files likely to need a change too, tests to run, and memories put in doubt. Default: the uncommitted change.",
        notes={"targets": "symbols or files", "diff": "git revision, or a diff's text"},
        graph=True,
    ),
)
