"""Carries an `await` through the callers of a function, across the files of a plugin."""
