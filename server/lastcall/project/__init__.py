"""The files of a project, and the environment that it runs in."""
