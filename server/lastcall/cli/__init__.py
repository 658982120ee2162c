"""The command line. Nothing here imports pygls until `serve` runs."""
