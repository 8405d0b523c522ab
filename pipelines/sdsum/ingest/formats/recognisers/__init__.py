"""The JSON that speech recognisers write. `shapes.py` tells which of them wrote a document."""
