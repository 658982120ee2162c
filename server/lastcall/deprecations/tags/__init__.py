"""Notices in TypeScript and JavaScript: `@deprecated` tags."""
