"""The output folder: what it holds, which of that a file replaces, and how that is written."""
