from tests.graph.conftest import open_project

__all__ = ["open_project"]
