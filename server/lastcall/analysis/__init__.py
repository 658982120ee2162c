"""Checks one document, and applies all of its fixes. Pure: text, rules, project facts and a date go in."""
