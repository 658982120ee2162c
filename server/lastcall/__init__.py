"""Shows what an upgrade or a deprecation will break in your code, and writes the fix."""

__version__ = "0.2.0"
