"""Made-up stories, in which what belongs in a summary is known."""

import random
from dataclasses import replace

from sdsum_core.inputs import Reference, Sentence, Stories

WORDS = """
台风 港口 渔船 铁路 学校 医院 市场 大桥 水库 农田 工厂 机场 公园 图书馆 博物馆 暴雨 地震 演习 比赛 展览
预算 票价 产量 气温 水位 乘客 居民 学生 游客 工人 关闭 开放 增加 减少 恢复 推迟 检查 修建 转移 宣布
harbour ferry bridge school market council budget storm workers visitors opened closed delayed repaired
""".split()


def sentence(rng, words=None):
    return " ".join(rng.choices(WORDS, k=words or rng.randint(6, 14))) + "。"


def story(rng, sentences=12):
    return [sentence(rng) for _ in range(sentences)]


def timed(texts):
    return [
        Sentence(text, 4.0 * i, 4.0 * i + len(text) / 12, "AB"[i // 3 % 2], 0.9)
        for i, text in enumerate(texts)
    ]


def archive(count, seed=0, tell=None):
    """Each reference is one sentence of its story, at any place. `tell` gives a sentence its `features`."""
    rng, stories, references = random.Random(seed), [], []
    for _ in range(count):
        texts = story(rng)
        chosen = rng.randrange(len(texts))
        stories.append([Sentence(t, features=tell and tell(rng, i == chosen)) for i, t in enumerate(texts)])
        references.append([Reference(texts[chosen])])
    return replace(Stories.of(stories, references), keys=[f"2024-05-01/{seed}-{n:04}" for n in range(count)])
