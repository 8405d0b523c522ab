"""Input files to batches of stories. Nothing here runs Beam."""
