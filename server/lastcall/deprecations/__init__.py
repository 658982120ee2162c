"""Decides which uses are deprecated or gone, from packs and from what libraries say."""
