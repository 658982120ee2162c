"""Warnings that `lastcall record` saw in a run, as findings."""
