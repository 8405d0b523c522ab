"""CSV, JSON Lines and spreadsheets, and the values in their cells."""
