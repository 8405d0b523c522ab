"""Makes the built-in story finder, and measures it."""
