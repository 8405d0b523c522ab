"""Made-up news, written for these tests."""

import random
import re
from dataclasses import replace

from sdsum_core.inputs import Sentence, Stories
from tests.helpers.newsroom import WORDS

ENGLISH = [
    "Police in the northern city of Kestrel have arrested two men after a fire destroyed a furniture "
    "warehouse. The fire broke out at the warehouse shortly after midnight. Sixty firefighters worked for"
    " five hours to bring it under control. Police believe that the fire was started on purpose. They are"
    " still questioning the two men.",
    "The central bank has raised interest rates by half a point, in an effort to curb inflation. It is "
    "the third rise in rates this year. The bank said that prices were still climbing too fast. Mortgage "
    "lenders are expected to follow, and economists say that the bank may raise rates again.",
    "In tennis, the defending champion Ana Varga has reached the final of the national open. Varga won "
    "her semi-final in straight sets. She broke serve four times, and the match was over in an hour. She "
    "says that she is playing the best tennis of her career.",
    "Scientists have discovered a new species of frog in a remote mountain forest. The frog is no bigger "
    "than a fingernail. The researchers found it by following its call through the forest at night. They "
    "warn that the species is already threatened by logging.",
]
MANDARIN = [
    "今天凌晨，临江市一家家具仓库发生火灾，警方已经拘留两名嫌疑人。火灾发生后，六十名消防员赶到仓库扑救。"
    "经过五个小时，大火被扑灭，没有造成人员伤亡。目前，火灾原因仍在进一步调查中。",
    "中央银行今天宣布，将贷款利率上调零点五个百分点。这是央行今年第三次上调利率。央行表示，物价上涨仍然过快。"
    "分析人士认为，贷款利率年内还可能继续上调。",
    "在昨天进行的全国网球公开赛女单半决赛中，卫冕冠军林安直落两盘晋级决赛。比赛中，林安四次破发成功。"
    "她赛后表示，对自己在半决赛的发挥十分满意。决赛将在本周日举行。",
    "记者从省林业局获悉，科研人员近日在青岭自然保护区发现一个蛙类新物种。这种蛙只有指甲大小，生活在高山森林中。"
    "科研人员说，新物种的发现说明保护区的生态环境持续改善。",
]


def sentences(story):
    return re.findall(r"[^.。 ][^.。]*[.。]", story)


def station(days, seed=0, start=0):
    """A station whose stories share one small vocabulary, and can be told apart only by how they open."""
    rng, stories, keys = random.Random(seed), [], []
    for day in range(start, start + days):
        now = 0
        for number in range(8):
            texts = [" ".join(rng.choices(WORDS[-14:], k=12)) + "." for _ in range(rng.randint(4, 9))]
            texts[0] = f"Zing zing, {texts[0]}"
            stories.append([Sentence(text, now + 6 * at, now + 6 * at + 6) for at, text in enumerate(texts)])
            keys.append(f"2024-05-{day + 1:02}/news-{day}/{number}")
            now += 6 * len(texts)
    return described(Stories.of(stories), keys)


def described(stories, keys, **about):
    unknown = dict.fromkeys(["kind", "channel", "programme", "media_uri"], [None] * len(keys))
    return replace(stories, keys=keys, about=unknown | about)
