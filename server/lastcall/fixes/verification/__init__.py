"""What every fix must keep, whichever rule made it. docs/fixes.md lists it for users."""
