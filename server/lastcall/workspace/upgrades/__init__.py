"""Releases of a dependency other than the installed one: getting them, keeping them, and reading code against them."""
