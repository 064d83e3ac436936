"""Local memory and a code graph for coding agents.

The public surface is `Cam`, `CamError` and the result types in `cam.results`. Every other module is private.
"""

from cam.api import Cam
from cam.base.errors import CamError
from cam.base.version import __version__

__all__ = ["Cam", "CamError", "__version__"]
