import subprocess
import sys
from pathlib import Path

import numpy as np
import opencc
import pytest

from sdsum_core import Model, Summarizer, UsageError
from sdsum_core.text.folding import fold, fold_all
from sdsum_core.text.segmenting import Segmenter

SIMPLIFIED = "卫生局说河水质量显著改善，著名的计划里有什么？据了解，经济复苏，他借口反复看着账户。"
[OLD_MODEL] = (Path(__file__).parents[2] / "stored/format-1/_models").iterdir()


@pytest.mark.parametrize("conversion", ["s2t", "s2tw", "s2hk"])
def test_each_region_folds_alike(conversion):
    assert fold(opencc.OpenCC(conversion).convert(SIMPLIFIED)) == fold(SIMPLIFIED)


def test_spellings_that_opencc_leaves_fold_alike():
    assert fold("衞生 計畫 什麽 想像") == "卫生 计划 什么 想象"


def test_folding_twice_changes_nothing():
    once = fold("".join(map(chr, range(0x4E00, 0x9FA6, 3))))
    assert fold(once) == once


def test_a_span_is_traced_to_its_own_spelling():
    folded = fold_all(["Well… ﬁne", "Cafe\u0301 ＫＥＥ 颱風"])
    words = ["well", "fine", "café", "kee", "台风", "ine"]
    begins = np.array([folded.string.index(word) for word in words])
    written = folded.as_written(begins, begins + [len(word) for word in words])
    assert written == ["Well", "ﬁne", "Cafe\u0301", "ＫＥＥ", "颱風", "ﬁne"]


def test_half_a_character_is_refused():
    with pytest.raises(UsageError, match="half a character"):
        fold("storm \ud83d")


def test_a_model_keeps_the_folding_that_it_was_made_with(tmp_path):
    old = Model.load(OLD_MODEL)
    old.with_parts({"segmenter": Segmenter()}).save(tmp_path)
    before, after = Summarizer(old, method="lead"), Summarizer(tmp_path, method="lead")
    assert "|fold:nfkc+lower+tw2s|" in before.signature
    assert "|fold:nfkc+lower+tw-hk-table|" in after.signature
    assert before.summarize(["卫生显著"], ["衞生顯著"]).rouge["rouge_1_f"] == 0.5
    assert after.summarize(["卫生显著"], ["衞生顯著"]).rouge["rouge_1_f"] == 1


def test_folding_numbers_and_models_load_without_numba():
    code = "import sys, sdsum_core.model, sdsum_core.text.numbers; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
