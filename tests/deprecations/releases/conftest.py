import pytest


@pytest.fixture
def app(project):
    project.root /= "app"
    project.write("pyproject.toml", '[project]\nname = "app"\ndependencies = ["shop"]\n')
    return project
