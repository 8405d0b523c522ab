"""Strings written stories into bulletins, and degrades transcripts as recognisers and captioners do.

The pauses, speakers and pitch made here are guesses at what is usual, since no corpus has all of them.
"""

import math
import re
import tomllib
from collections import defaultdict
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np

from finder.sources import Line, Story
from sdsum_core.inputs import Stories
from sdsum_core.stories.programmes import Programme
from sdsum_core.stories.segments import ADVERT, HEADLINES, LINK, STORY

PHRASE_SETS = 8

_FILLERS = (
    "那",
    "那么",
    "好",
    "其实",
    "所以",
    "就是",
    "这个",
    "我们看到",
    "当然",
    "然后",
    "你看",
    "而且",
    "不过",
)
_SENTENCE = re.compile(r"[^。！？.!?]+[。！？.!?]*")
_CLAUSE = re.compile(r".+?(?:[，；：]|[,;:] |$)")
_MARKS = re.compile(r"[^\w\s']")
_WORD = re.compile(r"[!-~]+ *|\S *")


@cache
def _phrases(language: str) -> dict[str, list[str]]:
    listed = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))[language]
    return {name: re.split(r"[|\n]", entries.strip()) for name, entries in listed.items()}


def segment(texts: list[str], kind: int = STORY) -> list[Line]:
    return [Line(text, not at, kind) for at, text in enumerate(texts)]


def segments(lines: list[Line]) -> list[list[Line]]:
    firsts = [at for at, line in enumerate(lines) if line.opens]
    return [lines[first:stop] for first, stop in pairwise([*firsts, len(lines)])]


def recombined(lines: list[Line], programmes: list[list[Line]], random: Random) -> list[Line]:
    """Return a programme's running order, filled with segments of the same kinds from these programmes."""
    unused = defaultdict(list)
    for other in programmes:
        for own in segments(other):
            unused[own[0].kind].append(own)
    remade: list[Line] = []
    for before, line in pairwise([lines[0], *lines]):
        if line.opens:
            own = unused[line.kind].pop(random.randrange(len(unused[line.kind])))
            shift = (remade[-1].end if remade else 0) + max(0, line.start - before.end) - own[0].start
            remade += [said._replace(start=said.start + shift, end=said.end + shift) for said in own]
    return remade


def condensed(lines: list[Line], random: Random) -> list[Line]:
    """Return a programme as a short bulletin: its first segments and its last, with every story cut short."""
    parts, most = segments(lines), random.choice([4, 7, 12])
    parts = parts[:-1][: random.randint(5, 12)] + parts[-1:]
    for at, own in enumerate(parts):
        size = random.randint(2, most)
        if len(own) > size + 1 and own[0].kind == STORY:
            parts[at] = own[:size] + own[-1:] * (random.random() < 0.5)
        elif own[0].kind != STORY and random.random() < 0.7:
            parts[at] = own[: size + 2]
    return untimed([line for own in parts for line in own])


def presented(stories: list[Story], language: str, phrase_set: int, random: Random) -> list[Line]:
    """Return a bulletin of these stories, with some of what a presenter and advertisers would add."""

    def say(name: str, most: int = 1) -> list[str]:
        own = _phrases(language)[name][phrase_set::PHRASE_SETS]
        return random.sample(own, min(len(own), random.randint(1, most)))

    def headlines(some: list[Story], most: int) -> list[str]:
        chosen = sorted(random.sample(range(len(some)), min(len(some), random.randint(most // 3 + 1, most))))
        return [text for number in chosen for text in _headline(some[number], language, random)]

    def adverts() -> list[Line]:
        return segment([text for advert in say("adverts", 4) for text in _SENTENCE.findall(advert)], ADVERT)

    chatty, breaks = random.uniform(0, 0.7), random.choice([0, 0, 0.1, 0.2])
    lines = adverts() if random.random() < breaks else []
    if random.random() < 0.85:
        lines += segment(say("greetings", 3), LINK)
    if len(stories) > 2 and random.random() < 0.7:
        closer = say("headline_closers") if random.random() < 0.6 else []
        lines += segment(say("headline_openers") + headlines(stories, 8) + closer, HEADLINES)
    for number, (sentences, _) in enumerate(stories):
        if number and random.random() < breaks:
            if random.random() < 0.6:
                lines += segment(say("teasers") + headlines(stories[number:], 2), HEADLINES)
            lines += adverts()
        story = list(sentences)
        if len(story) > 4 and random.random() < chatty:
            story.insert(random.randint(1, 3), say("handovers")[0])
            story += say("report_closers") if random.random() < 0.6 else []
        if random.random() < chatty * 0.7:
            (lead_in,) = say("transitions")
            space = " " * (language == "en")
            story[:1] = [lead_in, story[0]] if lead_in[-1] in ".。" else [lead_in + space + story[0]]
        lines += segment(story)
    return lines + segment(say("farewells", 3), LINK) if random.random() < 0.85 else lines


def _headline(story: Story, language: str, random: Random) -> list[str]:
    """Return a clause or two of a story's summary or first sentence, or now and then its opening in full."""
    if random.random() < 0.12:
        return story.sentences[: random.randint(1, 2)]
    summary = story.summary.partition("\n")[0] if random.random() < 0.65 else ""
    clauses = _CLAUSE.findall(summary or story.sentences[0]) or [""]
    longest = max(range(len(clauses)), key=lambda at: len(clauses[at]))
    text = "".join(clauses[longest : longest + random.randint(1, 2)]).rstrip("，；：。,;:. ")
    return [text[-45:] + "。" if language == "zh" else " ".join(text.split()[:18]) + "."]


def chatted(stories: list[Story], talk: list[Story], random: Random) -> list[Story]:
    """Return Mandarin stories as a host might talk through them: no written lead, and asides in between."""
    retold = []
    for sentences, summary in stories:
        own = []
        for text in sentences[len(sentences) > 3 :]:
            clauses = _CLAUSE.findall(text)
            own.append(
                "".join(random.choice(_FILLERS) * (random.random() < 0.4) + clause for clause in clauses)
            )
            if random.random() < 0.3:
                own.append(random.choice(random.choice(talk).sentences)[-25:])
        retold.append(Story(own, summary))
    return retold


def with_pauses(lines: list[Line], random: Random) -> list[Line]:
    """Return the lines with times, cut again at the longer pauses, and with some punctuation misheard."""
    usual, contrast = random.uniform(0.25, 0.7), random.uniform(1.2, 4)
    joins_few, slips = random.random() < 0.3, random.choice([0, 0.1, 0.25])
    timed, now = [], 0.0
    for line in lines:
        for at, clause in enumerate(_CLAUSE.findall(line.text) or [""]):
            median = usual * (0.45 if at else contrast if line.opens else 1)
            pause = random.lognormvariate(math.log(median), 0.55)
            if not at and random.random() < 0.05:  # a clip or natural sound
                pause += random.expovariate(0.5)
            start = now + pause
            now = start + _size(clause) * random.uniform(0.17, 0.25)
            if timed and random.random() < (slips / 2 if at else slips):
                text, marks = timed[-1].text.rstrip(" ，。,."), ". , " if clause.isascii() else "。 ， "
                timed[-1] = timed[-1]._replace(text=text + marks.split()[not at] + " " * clause.isascii())
            runs_on = timed and timed[-1].text.rstrip()[-1:] in "，,；;：:" and (at or not line.opens)
            if runs_on and pause < (0.2 if joins_few else 0.5):
                timed[-1] = timed[-1]._replace(text=timed[-1].text + clause, end=now)
            else:
                timed.append(Line(clause, line.opens and not at, line.kind, start, now))
    return timed


def misheard(lines: list[Line], share: float, random: Random) -> list[Line]:
    """Return the lines with this share of their words swapped for others of the recording."""
    words = [_WORD.findall(line.text) for line in lines]
    others = [word for own in words for word in own if word.strip().isalnum()] or [""]
    for own in words:
        for _ in range(int(share * (len(own) - 1) + random.random()) if len(own) > 1 else 0):
            own[random.randrange(len(own) - 1)] = random.choice(others)
    return [line._replace(text="".join(own)) for line, own in zip(lines, words, strict=True)]


def unpunctuated(lines: list[Line]) -> list[Line]:
    return [line._replace(text=_MARKS.sub(" ", line.text)) for line in lines]


def by_clause(lines: list[Line]) -> list[Line]:
    """Return a line for each clause, as Whisper writes Mandarin."""
    return [
        Line(clause, line.opens and not at, line.kind)
        for line in lines
        for at, clause in enumerate(_CLAUSE.findall(line.text) or [""])
    ]


def unlabelled(lines: list[Line]) -> list[Line]:
    return [line._replace(speaker=None, marks=None) for line in lines]


def untimed(lines: list[Line]) -> list[Line]:
    return [line._replace(start=np.nan, end=np.nan) for line in lines]


def recut(lines: list[Line], random: Random) -> list[Line]:
    """Return the words in lines of arbitrary length, as in captions that heed no sentence's end."""
    cut: list[Line] = []
    usual, heeded, room = random.randint(7, 24), random.random(), 0
    for line in lines:
        words, opens = _WORD.findall(line.text + " "), line.opens
        if opens and (room > usual / 2 and cut and not cut[-1].opens) and random.random() > heeded:
            cut[-1], opens = cut[-1]._replace(opens=True, kind=line.kind), False
        elif random.random() < heeded:
            room = 0
        if room and words:
            cut[-1] = cut[-1]._replace(text=cut[-1].text + "".join(words[:room]))
        words, room = words[room:], max(0, room - len(words))
        while words or opens:
            size = random.randint(usual * 2 // 3, usual * 4 // 3)
            cut.append(Line("".join(words[:size]), opens, line.kind))
            words, room, opens = words[size:], max(0, size - len(words)), False
    return cut


def programme(lines: list[Line], random: Random | None = None) -> Programme:
    """Return the lines as the finder takes them. With `random`, some get speakers, marks or pitch."""
    texts, opens, kinds, starts, ends, speakers, marks = zip(
        lines[0]._replace(opens=True), *lines[1:], strict=True
    )
    features = {
        name: np.array([name in (own or ()) for own in marks], float)
        for name in ("speaker_mark", "music_mark")
    }
    if random and (chance := random.random()) < 0.3:
        voices = _voices(lines, random)
        if chance < 0.2:
            speakers = tuple(map(str, voices))
        else:
            features["speaker_mark"] = (np.diff(voices, prepend=-1) != 0).astype(float)
    if random and not math.isnan(starts[0]) and random.random() < 0.2:
        voices, reset = _voices(lines, random), random.uniform(0, 0.2)  # in octaves
        height = {voice: random.gauss(0, 0.3) for voice in sorted(set(voices))}
        octaves = [
            height[v] + reset * new + random.gauss(0, 0.1) for v, new in zip(voices, opens, strict=True)
        ]
        features["pitch_mean"] = 160 * np.exp2(octaves)
    count = len(lines)
    recording = Stories(
        np.array([0, count]), [""], [()], texts, np.arange(count), speakers,
        np.array(starts), np.array(ends), np.full(count, np.nan), features,
    )  # fmt: skip
    return Programme(recording, np.array(opens), np.array(kinds))


def _voices(lines: list[Line], random: Random) -> list[int]:
    """Return a speaker for each line: presenters open the stories, and others are heard within them."""
    presenters, changes = random.randint(1, 2), random.uniform(0.03, 0.25)
    voices, voice, guests = [], 0, 10
    for line in lines:
        if line.opens:
            guests += 10
            is_presenter = line.kind != ADVERT and random.random() < 0.92
            voice = random.randrange(presenters) if is_presenter else guests
        elif random.random() < changes:
            voice = random.randrange(presenters) if random.random() < 0.25 else guests + random.randrange(3)
        voices.append(voice)
    return voices


def _size(text: str) -> int:
    return 2 * len(text.split()) if text.isascii() else len(text)
