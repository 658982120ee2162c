"""What a use loses in another release of its library, or has lost in the installed one."""
