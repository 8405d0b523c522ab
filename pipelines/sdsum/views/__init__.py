"""Summaries for people to read: in a terminal, or as a web page."""
