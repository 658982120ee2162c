"""Works out the replacement that a library implies, and checks it."""
