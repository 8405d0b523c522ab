"""Text is read in the encoding that the user names. These say when a file is in another."""

import codecs


def check_mark(start: bytes, encoding: str) -> None:
    """Raise UnicodeError for a file that is marked as UTF-8, which another encoding would quietly garble."""
    if start.startswith(codecs.BOM_UTF8) and not encoding.startswith("utf-8"):
        raise UnicodeError


def encoding_fault(encoding: str, option: str) -> str:
    """Return the message for such a file. `option` is the command's way to name an encoding, if any."""
    fault = f"the file is not {encoding.upper()} text"
    if not option:
        return f"{fault}; save it as UTF-8"
    if encoding == "utf-8":
        return (
            f"{fault}; save it as UTF-8, or name its encoding with {option} (gb18030, big5, utf-16, cp1252)"
        )
    return f"{fault}; name its encoding with {option} (utf-8, gb18030, big5, utf-16, cp1252)"
