"""How a recall is to be answered."""

from typing import NamedTuple


class Options(NamedTuple):
    limit: int
    expand: bool = True
    include_superseded: bool = False
    snippets: bool = False
    refresh: bool = True
    explain: bool = False
    hidden: frozenset[str] = frozenset()
    """Ids to answer without."""
