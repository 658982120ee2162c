"""JSON5 and TOML files as trees of entries that know their place in the text."""
