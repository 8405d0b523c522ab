"""The features of a sentence that trained methods rank it by."""
