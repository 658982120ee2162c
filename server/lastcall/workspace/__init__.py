"""All reading from disk and writing to it: settings, packs, manifests, the walk and facts from other files."""
