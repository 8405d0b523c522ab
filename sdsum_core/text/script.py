"""Which characters are Han, the characters that Chinese is written in. This module imports nothing."""

# Each of these counts as a word in ROUGE and has a row in a model's tables, so the range must never change.
COMMON_HAN = range(0x3400, 0xA000)
HAN_RANGES = (COMMON_HAN, range(0xF900, 0xFB00), range(0x20000, 0x33480))

# For use between the brackets of a regular expression, as in f"[{HAN}]+".
HAN = "".join(f"{chr(codes[0])}-{chr(codes[-1])}" for codes in HAN_RANGES)
UNSPACED = HAN + "\u3040-\u30ff"  # with Japanese kana: the letters that are written without spaces
WIDE_MARKS = "\u2e80-\u303f\uff00-\uffef"  # the punctuation and full-width forms that go with them
