"""What the parts of the resolver have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cam.code.resolve.world import World


class Part:
    """It reaches the project and the other parts through `world`, and its `memoized` methods share the world's memo."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.memo = world.memo
