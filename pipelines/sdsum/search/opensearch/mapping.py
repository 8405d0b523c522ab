"""The index's name, fields and analysers.

`sdsum search` asks the fields under `terms`, which arrive analysed. The analysers serve users' own queries of
the other fields, in which 台风 and 颱風 are one word too.
"""

import re
from functools import cache
from itertools import chain, product
from typing import Any

from sdsum.search.numerals import lines_of
from sdsum_core.errors import UsageError
from sdsum_core.text.folding import PAIRS, fold_all
from sdsum_core.text.script import HAN_RANGES

FORMAT = 1  # added fields don't raise it, since `sdsum index` adds them to an index that exists
TEXT_FIELD = "text"


def check_name(name: str, several: bool = False) -> None:
    """Refuse what can't name an index. With `several`, the name may hold commas and stars."""
    for part in name.replace("*", "x").split(",") if several else [name]:
        if not re.fullmatch(r"[^\W_][\w.+-]{0,200}", part) or part != part.lower():
            raise UsageError(
                f"--index {name!r}: a name is lower-case letters and digits, then also - _ and ."
            )


@cache
def script_folds() -> dict[str, str]:
    """Return the Simplified form of each Traditional one, since stock OpenSearch can't fold them."""
    characters = [chr(code) for code in chain(*HAN_RANGES)]
    simplified = lines_of(fold_all(characters))
    folds = {old: new for old, new in zip(characters, simplified, strict=True) if old != new}
    for pair, new in PAIRS.items():  # the server folds in one pass, so it needs each spelling of these
        spellings = ([one, *(old for old in folds if folds[old] == one)] for one in pair)
        folds |= dict.fromkeys(map("".join, product(*spellings)), new)
    return folds


def index_definition() -> dict[str, Any]:
    """Return the body of the request that creates the index. The number of replicas is the cluster's own."""

    def analyser(*han_filters: str) -> dict[str, Any]:
        filters = ["cjk_width", *han_filters, "lowercase", "asciifolding", "apostrophes", "kstem"]
        return {"char_filter": ["scripts"], "tokenizer": "standard", "filter": filters}

    analysers = {
        "sdsum": analyser("pairs_and_singles"),
        "sdsum_query": analyser("cjk_bigram"),  # so 台风 doesn't find every 电视台, yet a lone 雨 is found
        "sdsum_phrase": analyser(),  # single characters, whose positions agree with the text's
    }
    return {
        "settings": {
            "codec": "best_compression",
            "analysis": {
                "char_filter": {
                    "scripts": {
                        "type": "mapping",
                        "mappings": [f"{a}=>{b}" for a, b in script_folds().items()],
                    }
                },
                "filter": {
                    "pairs_and_singles": {"type": "cjk_bigram", "output_unigrams": True},
                    "apostrophes": {"type": "stemmer", "language": "possessive_english"},
                },
                "analyzer": analysers,
            },
        },
        "mappings": {
            "_meta": {"sdsum_format": FORMAT},
            "dynamic": False,  # other fields are stored, but not searched
            "properties": properties(),
        },
    }


def properties() -> dict[str, Any]:
    """Return the fields that can be searched."""
    text = {
        "type": "text",
        "analyzer": "sdsum",
        "search_analyzer": "sdsum_query",
        "search_quote_analyzer": "sdsum_phrase",
    }
    keyword = {"type": "keyword"}
    terms = {"type": "text", "analyzer": "whitespace"}
    return {
        TEXT_FIELD: text,
        "title": text,
        "summary": {**text, "copy_to": TEXT_FIELD},
        "keywords": {**text, "copy_to": TEXT_FIELD},
        "transcript": {"properties": {"text": text}},
        "broadcast_date": {"type": "date", "format": "strict_date"},
        **dict.fromkeys(("story_id", "channel", "programme", "language", "flags", "kind"), keyword),
        **dict.fromkeys(("dataset", "stamp"), keyword),
        "terms": {
            "properties": dict.fromkeys(("title", "summary", "keywords", "all"), terms)
            | dict.fromkeys(("channel", "programme"), keyword)
        },
    }
