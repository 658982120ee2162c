"""Finds calls to deprecated SDK APIs, shows the day each stops working, and rewrites it."""

__version__ = "0.1.0"
