"""Follows names and routes through module summaries, in either language."""
