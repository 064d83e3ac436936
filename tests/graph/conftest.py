import pytest

from cam import Cam


@pytest.fixture
def open_project(project):
    """Writes files into the scratch project, and gives the `Cam` on it."""
    with Cam(project.root) as cam:
        yield lambda files: project.write(files) and cam
