"""What the code runs on: which file an import means, which package owns it, and at which versions.

Everything here is read from files. Nothing is imported or run.
"""

from lastcall.project.environment.environment import PROJECT_MARKS, Environment, describes_project
from lastcall.project.environment.locations import ENVIRONMENT_VARIABLES
from lastcall.project.environment.packages import LibraryModule, Package

__all__ = ["ENVIRONMENT_VARIABLES", "PROJECT_MARKS", "Environment", "LibraryModule", "Package", "describes_project"]
