"""`lastcall pack draft`: from the releases of an npm package to a catalogue. Reads files and runs nothing."""
