"""Findings and rules as data and as Markdown, for both the command line and the server."""
