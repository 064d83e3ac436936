import pytest

from cam import Cam


@pytest.fixture
def cam(project):
    with Cam(project.root) as opened:
        yield opened
