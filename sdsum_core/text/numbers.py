"""Numbers written in digits, however they were spelt. Recognisers spell out what editors and searchers type.

This module loads no numba, so that a search starts quickly.
"""

import re
from decimal import Decimal
from functools import cache, lru_cache

import numpy as np

from sdsum_core.arrays import Bools, Ints, following, previous
from sdsum_core.text.folding import Folded, decoded, encoded, is_one_of

_HAN_DIGITS = dict(zip("零〇一二两三四五六七八九", "001223456789", strict=True))
_TO_DIGITS = str.maketrans(_HAN_DIGITS)
_WORDS = dict(
    zip(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
        "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety".split(),
        [*range(20), *range(20, 100, 10)],
        strict=True,
    )
)
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8, "万亿": 10**12}
_SCALES |= {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_DATE_UNITS = "月日号"
_MEASURES = _DATE_UNITS + "年天周个人名位岁家所座条项次起例辆架艘场吨米元倍级度"

_DIGIT, _NONZERO = "[零〇一二三四五六七八九]", "[一二两三四五六七八九]"
_BELOW_10K = (
    rf"(?=[一二两三四五六七八九十])(?:{_NONZERO}千零?)?(?:{_NONZERO}百零?)?(?:{_NONZERO}?十)?{_NONZERO}?"
)
_HAN_WHOLE = rf"{_BELOW_10K}(?:万?亿零?{_BELOW_10K}(?:万(?:零?{_BELOW_10K})?)?|万零?{_BELOW_10K})?"
_HAN_NUMBER = rf"(?:{_HAN_WHOLE}|零)(?:点{_DIGIT}{{1,6}}(?![十刻分滴线]))?"
_NUMERALS = "零〇一二两三四五六七八九十百千"

_UNIT, _TEEN = "|".join(list(_WORDS)[1:10]), "|".join(list(_WORDS)[10:20])
_FROM_10 = rf"(?:(?:{'|'.join(list(_WORDS)[20:])})(?:[ -](?:{_UNIT})\b)?|{_TEEN})\b"
_BELOW_100 = rf"(?:{_FROM_10}|(?:{_UNIT})\b)"
_BELOW_1K = rf"{_BELOW_100}(?: hundred\b(?:(?: and)? {_BELOW_100})?)?"
_ENGLISH_WHOLE = rf"{_BELOW_1K}(?: thousand\b(?:(?: and)? {_BELOW_1K})?)?"

_NUMBER = re.compile(
    r"(?P<percent>per ?cent\b)|"
    rf"(?:(?P<year>(?:nineteen|twenty) (?:{_FROM_10}|oh (?:{_UNIT})\b))(?! hundred| thousand)"
    rf"|(?P<english>(?:{_ENGLISH_WHOLE}|zero\b)(?: point(?: (?:zero|oh|{_UNIT})\b){{1,6}})?)"
    rf"|(?P<spelt>{_DIGIT}{{3,20}})(?![十百千万])"
    rf"|(?P<share>百分之)?(?P<han>{_HAN_NUMBER}|(?<=之)百)(?![{_NUMERALS}])"
    r"|(?P<digits>[0-9]{1,15}+(?:,[0-9]{3}(?![0-9])){0,5}+(?:\.[0-9]{1,15}+)?)(?![0-9]))"
    r"(?P<scale>万亿|万|亿| (?:thousand|million|billion)\b)?"
)


def with_digits(folded: Folded, *, every: bool = False) -> Folded:
    """Return the folded text with spelt-out numbers as an editor would type them: 3.5%, 2024, 8号, 2 million.

    A lone numeral is left where it is likely part of a word (一起, 三峡, "no one"). With `every`, those are
    changed too, and scales are multiplied out, so that 1.2万, 一万二千 and 12,000 all become 12000.
    """
    kinds = _kinds().take(folded.codes, mode="clip")
    candidates = _ascii_candidates(folded.codes, kinds, every)
    if not folded.is_ascii():
        candidates |= _han_candidates(folded.codes, kinds, every)
        folded = _with_lone_digits(folded, kinds, every)
    string, replacements, end = folded.string, [], 0
    for begin in np.flatnonzero(candidates).tolist():
        if begin >= end and (number := _NUMBER.match(string, begin)):
            end, digits = number.end(), _in_digits(number[0], every)
            if digits != number[0]:
                replacements.append((begin, end, digits))
    return folded.with_replacements(replacements)


@lru_cache(maxsize=1 << 14)
def _in_digits(spelling: str, every: bool) -> str:
    number = _NUMBER.match(spelling)
    if number is None or ((spelling == "one" or spelling in _HAN_DIGITS) and not every):
        return spelling
    if number["percent"]:
        return "%"
    if number["year"]:
        century, rest = number["year"].split(" ", 1)
        digits = f"{_WORDS[century]}{_english_value(rest):02}"
    elif number["english"]:
        whole, _, fraction = number["english"].partition(" point ")
        decimals = "".join([str(_WORDS.get(word, 0)) for word in fraction.split()])
        digits = f"{_english_value(whole)}.{decimals}".rstrip(".")
    elif number["han"]:
        whole, _, fraction = number["han"].partition("点")
        digits = f"{_han_value(whole)}.{fraction.translate(_TO_DIGITS)}".rstrip(".")
    else:
        digits = (number["spelt"] or number["digits"]).translate(_TO_DIGITS)
    digits, scale = digits.replace(",", ""), number["scale"] or ""
    if scale and (every or scale == " thousand"):
        digits, scale = f"{(Decimal(digits) * _SCALES[scale.strip()]).normalize():f}", ""
    return digits + scale + "%" * bool(number["share"])


def _han_value(numerals: str) -> int:
    for scale in "亿万千百十":
        if scale in numerals:
            high, _, low = numerals.partition(scale)
            size = _SCALES[scale]
            # Speech drops the last place: 两万五 is 25,000.
            rest = _han_value(low) * (size // 10 if len(low) == 1 and low in _HAN_DIGITS else 1)
            return (_han_value(high) or 1) * size + rest
    return int(_HAN_DIGITS[numerals[-1]]) if numerals else 0


def _english_value(words: str) -> int:
    thousands = rest = 0
    for word in words.replace("-", " ").split():
        if word == "thousand":
            thousands, rest = rest * 1000, 0
        else:
            rest = rest * 100 if word == "hundred" else rest + _WORDS.get(word, 0)
    return thousands + rest


# The pattern is too slow to try everywhere, so the places where it may match are found with arrays.

_LETTER, _ASCII_DIGIT, _NUMERAL, _SCALE, _MEASURE, _DATE_UNIT = (1 << bit for bit in range(6))


@cache
def _kinds() -> Ints:
    kinds = np.zeros(0x110000, np.uint8)
    kinds[np.r_[ord("a") : ord("z") + 1, 0xC0:0x250]] = _LETTER
    for kind, characters in [
        (_ASCII_DIGIT, "0123456789"),
        (_NUMERAL, _NUMERALS),
        (_SCALE, "万亿点"),
        (_MEASURE, _MEASURES),
        (_DATE_UNIT, _DATE_UNITS),
    ]:
        kinds[encoded(characters)] |= kind
    return kinds


def _han_candidates(codes: Ints, kinds: Ints, every: bool) -> Bools:
    after = following(kinds)
    first = (kinds == _NUMERAL) & (previous(kinds) & (_NUMERAL | _ASCII_DIGIT) == 0)
    goes_on = (after & (_NUMERAL | _SCALE) > 0) | (codes == ord("百"))
    counts = (after != _ASCII_DIGIT) if every else (after & _MEASURE > 0)
    return first & (goes_on | ((codes == ord("十")) & counts))


def _with_lone_digits(folded: Folded, kinds: Ints, every: bool) -> Folded:
    """Return the text with a digit for each lone numeral that counts something. 一 mostly means "a"."""
    codes, before, after = folded.codes.copy(), previous(kinds), following(kinds)
    fits = after & (_NUMERAL | _SCALE | _ASCII_DIGIT) == 0 if every else after & _MEASURE > 0
    places = np.flatnonzero((kinds == _NUMERAL) & fits & (before & (_NUMERAL | _SCALE | _ASCII_DIGIT) == 0))
    places = places[every | (codes[places] != ord("一")) | (after[places] & _DATE_UNIT > 0)]
    places = places[codes[places - 1] != ord("之")]  # 百分之五 is left to the pattern
    codes[places] = encoded(decoded(codes[places]).translate(_TO_DIGITS))
    return folded.with_codes(codes)


def _ascii_candidates(codes: Ints, kinds: Ints, every: bool) -> Bools:
    first = previous(kinds) & (_LETTER | _ASCII_DIGIT) == 0
    found = first & (kinds == _ASCII_DIGIT) & (previous(codes == ord(".")) == 0)
    if every:  # only a comma or a scale after the digits makes a change
        begins, within = np.flatnonzero(found), (kinds == _ASCII_DIGIT) | (codes == ord("."))
        ends = np.flatnonzero(~within & previous(within))
        found[begins] = is_one_of(codes[ends[np.searchsorted(ends, begins)]], ", 万亿")
    else:  # only a comma between digits does
        comma = (codes == ord(",")) & (following(kinds) == _ASCII_DIGIT)
        found &= following(comma | following(comma | following(comma)))
    words = np.flatnonzero(first & (kinds == _LETTER))
    found[words[_is_number_prefix()[_prefix_hashes(codes, words)]]] = True
    return found


def _prefix_hashes(codes: Ints, places: Ints) -> Ints:
    """Return a 16-bit hash of the four characters at each place."""
    low_bytes = np.append(codes.astype(np.uint8), np.zeros(4, np.uint8))
    fours = np.ndarray(len(codes), "<u4", low_bytes, strides=(1,))
    return (fours[places] * np.uint32(2654435761)) >> 16


@cache
def _is_number_prefix() -> Bools:
    prefixes = "".join([(word + mark)[:4] for word in [*_WORDS, "per", "percent"] for mark in " \n.,-?!;:"])
    table = np.zeros(1 << 16, bool)
    table[_prefix_hashes(encoded(prefixes), np.arange(0, len(prefixes), 4))] = True
    return table
