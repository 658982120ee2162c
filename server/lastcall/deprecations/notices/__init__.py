"""Findings from what libraries say in their own code."""
