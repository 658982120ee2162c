"""TOML in, validated and indexed rules out. Knows no parser of code."""
