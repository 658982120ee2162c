"""Code inside other kinds of file: notebooks, and Vue and Svelte components."""
