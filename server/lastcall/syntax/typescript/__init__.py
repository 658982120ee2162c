"""TypeScript and JavaScript, whose grammars share their node names."""
