"""Stand-ins for the user: one at the command line, one in an editor."""
