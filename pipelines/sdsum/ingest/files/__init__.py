"""The files that a run is given, and what their paths tell: names, dates and media addresses."""
