"""An evaluation as a table, as JSON and as a web page."""
