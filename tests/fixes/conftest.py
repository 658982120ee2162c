import pytest

from fixes.libraries import ACME, KIT


@pytest.fixture
def acme(project):
    """A Python library in which old and new names both work, and a pack of safe rules for it."""
    for name, text in ACME.items():
        project.write(name, text)
    return project


@pytest.fixture
def kit(project):
    for name, text in KIT.items():
        project.write(name, text)
    return project
