import pytest

from cam import Cam
from tests.memory.helpers import Clock


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def cam(project, clock):
    with Cam(project.root, clock=clock) as opened:
        yield opened
