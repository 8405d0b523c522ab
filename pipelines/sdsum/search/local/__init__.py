"""The engine that needs no server: a tantivy index, kept as a cache of the dataset."""
