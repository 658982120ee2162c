"""Joins the files, the settings and the packs of a workspace, and hands its documents to the analysis."""
