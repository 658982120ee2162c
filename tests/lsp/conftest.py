import pytest

from support.wire import Wire


@pytest.fixture
def connect(project):
    wires = []

    def start(*arguments):
        wires.append(Wire(*arguments))
        return wires[-1]

    yield start
    for wire in wires:
        wire.close()
