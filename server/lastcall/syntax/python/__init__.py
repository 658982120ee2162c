"""Python: tree-sitter reads it, and libcst writes what spans cannot."""
