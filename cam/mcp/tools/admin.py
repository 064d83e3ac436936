"""Tools about cam itself."""

from cam.api import Cam
from cam.mcp.tool import Tool

TOOLS = (
    Tool(
        "cam_status",
        Cam.status,
        "What is indexed and remembered, the embedder in use, and which files were skipped and why.",
        default=False,
    ),
)
