"""Runs the user's command for `lastcall record`, and keeps the warnings that it gave."""
