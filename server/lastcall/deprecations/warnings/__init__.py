"""Decides from a Python library's text whether a use is sure to give a deprecation warning. Nothing of it is run."""
