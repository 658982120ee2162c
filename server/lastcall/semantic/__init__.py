"""Says what a name or an expression refers to, in the project and in its libraries."""
