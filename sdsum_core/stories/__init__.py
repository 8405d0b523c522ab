"""Finding the stories in a whole broadcast."""
