"""Drafts a change, plans its imports, verifies it and grades it."""
