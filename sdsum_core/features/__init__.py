"""What the rankers know of a sentence."""
