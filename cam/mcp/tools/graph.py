"""Tools that ask the code graph."""

from cam.api import Cam
from cam.mcp.tool import Tool

TOOLS = (
    Tool(
        "cam_ls",
        Cam.ls,
        "List a folder (default: the root), a file's symbols or a type's members.",
        rename={"path": "virt_path"},
        graph=True,
    ),
    Tool(
        "cam_read",
        Cam.read,
        "A symbol's source, or a file's outline (full: its text). Cheaper than opening the file.",
        notes={"virt_path": "FILE, FILE/Type/method, Type.method, FILE:LINE or an id"},
        rename={"path": "virt_path"},
        graph=True,
    ),
    Tool(
        "cam_ref",
        Cam.ref,
        "Who calls, names or implements a symbol (in), or what it uses (out), with each line. Resolved by type: "
        "use instead of grep. `possible` counts uses that could not be resolved.",
        notes={"file": "path substring", "scope": "folder"},
        require=("dir",),
        unlisted=("callers", "callees"),
        graph=True,
    ),
    Tool("cam_find", Cam.find, "Find symbols by name or a part of it.", graph=True),
)
