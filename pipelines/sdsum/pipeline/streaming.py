"""Unbounded sentences to batches of whole stories, by event time."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.coders import FastPrimitivesCoder, FloatCoder
from apache_beam.transforms.timeutil import TimeDomain
from apache_beam.transforms.userstate import BagStateSpec, ReadModifyWriteStateSpec, TimerSpec, on_timer

from sdsum.input.dicts import Record, StoryKey, as_record, story_of
from sdsum.input.faults import Reject
from sdsum.pipeline.steps import forked
from sdsum_core.inputs import past_limits

# A closed story's id is kept this long, so that a stray sentence is not taken for a new, whole story.
CLOSED_S = 366 * 86_400
_IDENTIFYING = ("revision", "channel", "sentence_index", "text")  # a copy of a sentence has the same of these


class DueStory(NamedTuple):
    key: StoryKey
    due_s: float
    sentences: list[Record]


def due_stories(
    sentences: beam.PCollection, quiet_s: float, late_s: float
) -> tuple[beam.PCollection, list[beam.PCollection]]:
    """Return lists of the stories that fall due together, and the rejects."""
    named, unusable = forked(sentences, "Name stories", beam.FlatMap(keyed_by_story))
    due, refused = forked(
        with_key(named, "Key by story", str), "Collect", beam.ParDo(CollectStories(quiet_s, late_s))
    )
    # One key for all: a worker summarises a thousand stories a second, and a channel makes one a minute.
    queued = with_key(due | "Queue" >> beam.Map(lambda story: (0, story)), "Key the queue", int)
    timely, late = forked(queued, "Check lateness", beam.ParDo(RejectLateStories(late_s)))
    gathered = with_key(timely, "Key timely", int) | "Gather" >> beam.ParDo(GatherDue())
    return gathered | "Stories" >> beam.Values(), [unusable, refused, late]


def with_key(pairs: beam.PCollection, label: str, key_type: Any) -> beam.PCollection:
    """Return the same pairs with the type of their key declared, which a step with state needs."""
    return pairs | label >> beam.Map(lambda pair: pair).with_output_types(tuple[key_type, Any])


def keyed_by_story(record: Any) -> Iterator[Any]:
    found = story_of(record)
    if isinstance(found, Reject):
        yield beam.TaggedOutput("aside", found)
    else:
        yield str(found[0]), (found[1], dict(as_record(record)))


@dataclass(frozen=True)
class _Progress:
    revision: int
    last_s: float  # the latest event time among its sentences
    channel: Any = None  # the first that its sentences gave
    sentences: int = 0
    chars: int = 0
    given: int | None = None  # a checksum of the sentences that were last passed on
    closed: str | None = None  # why no more sentences are taken

    def adding(self, sentences: list[Record]) -> _Progress:
        chars = sum(len(str(sentence.get("text"))) for sentence in sentences)
        return replace(self, sentences=self.sentences + len(sentences), chars=self.chars + chars)


def _reject(key: StoryKey, reason: str) -> Any:
    return beam.TaggedOutput("aside", Reject("", reason, *key))


def _too_late(late_s: float) -> str:
    return f"a sentence came more than late_s ({late_s:g} s) after the story was due"


def _distinct(sentences: Any) -> list[Record]:
    return list({repr(sentence): sentence for sentence in sentences}.values())


class CollectStories(beam.DoFn):
    """(story key, (revision, sentence)) to a DueStory each time that a changed story has gone quiet."""

    SENTENCES = BagStateSpec("sentences", FastPrimitivesCoder())
    PROGRESS = ReadModifyWriteStateSpec("progress", FastPrimitivesCoder())
    QUIET = TimerSpec("quiet", TimeDomain.WATERMARK)
    CLOSE = TimerSpec("close", TimeDomain.WATERMARK)
    FORGET = TimerSpec("forget", TimeDomain.WATERMARK)

    def __init__(self, quiet_s: float, late_s: float) -> None:
        self.quiet_s, self.late_s = quiet_s, late_s

    def process(
        self,
        element: tuple[str, tuple[int, Record]],
        timestamp: Any = beam.DoFn.TimestampParam,
        sentences: Any = beam.DoFn.StateParam(SENTENCES),
        state: Any = beam.DoFn.StateParam(PROGRESS),
        quiet: Any = beam.DoFn.TimerParam(QUIET),
        close: Any = beam.DoFn.TimerParam(CLOSE),
        forget: Any = beam.DoFn.TimerParam(FORGET),
    ) -> Iterator[Any]:
        name, (revision, sentence) = element
        progress = state.read() or _Progress(revision, float(timestamp))
        # Another channel's sentences are kept whatever their revision, to be judged as in a batch.
        channel = sentence.get("channel")
        is_of_another_channel = channel and progress.channel and channel != progress.channel
        if revision < progress.revision and not is_of_another_channel:
            return
        last_s = max(progress.last_s, float(timestamp))
        if progress.closed == _too_late(self.late_s):
            yield _reject(StoryKey.parse(name), progress.closed)
            return
        if revision > progress.revision and (progress.closed or not is_of_another_channel):
            sentences.clear()
            progress = _Progress(revision, last_s)
        if not progress.closed:
            sentences.add(sentence)
            progress = progress.adding([sentence])
            if past_limits(progress.sentences, progress.chars, 0):
                progress = self._without_copies(progress, sentences)
                if progress.closed:
                    yield _reject(StoryKey.parse(name), progress.closed)
        state.write(replace(progress, last_s=last_s, channel=progress.channel or channel))
        quiet.set(last_s + self.quiet_s)
        close.set(last_s + self.quiet_s + self.late_s)
        forget.set(last_s + self.quiet_s + self.late_s + CLOSED_S)

    def _without_copies(self, progress: _Progress, sentences: Any) -> _Progress:
        """Return the story's progress once copies are dropped; closed, if it is still past the limits."""
        distinct = _distinct(sentences.read())
        progress = replace(progress, sentences=0, chars=0).adding(distinct)
        refusal = past_limits(progress.sentences, progress.chars, 0)
        sentences.clear()
        for sentence in [] if refusal else distinct:
            sentences.add(sentence)
        return replace(progress, closed=refusal)

    def _due(self, name: str, sentences: Any, state: Any) -> Iterator[DueStory]:
        progress = state.read()
        if not progress or progress.closed:
            return
        distinct = _distinct(sentences.read())
        said = sorted({repr([sentence.get(name) or None for name in _IDENTIFYING]) for sentence in distinct})
        if (checksum := zlib.crc32(ascii(said).encode())) != progress.given:
            state.write(replace(progress, given=checksum))
            yield DueStory(StoryKey.parse(name), progress.last_s + self.quiet_s, distinct)

    @on_timer(QUIET)
    def on_quiet(
        self,
        name: Any = beam.DoFn.KeyParam,
        sentences: Any = beam.DoFn.StateParam(SENTENCES),
        state: Any = beam.DoFn.StateParam(PROGRESS),
    ) -> Iterator[DueStory]:
        yield from self._due(name, sentences, state)

    @on_timer(CLOSE)
    def on_close(
        self,
        name: Any = beam.DoFn.KeyParam,
        sentences: Any = beam.DoFn.StateParam(SENTENCES),
        state: Any = beam.DoFn.StateParam(PROGRESS),
    ) -> Iterator[DueStory]:
        # Timers that fall due together may fire in any order, so each does what an earlier one has not.
        yield from self._due(name, sentences, state)
        sentences.clear()
        if progress := state.read():
            state.write(replace(progress, closed=_too_late(self.late_s)))

    @on_timer(FORGET)
    def on_forget(
        self,
        name: Any = beam.DoFn.KeyParam,
        sentences: Any = beam.DoFn.StateParam(SENTENCES),
        state: Any = beam.DoFn.StateParam(PROGRESS),
    ) -> Iterator[DueStory]:
        yield from self._due(name, sentences, state)
        sentences.clear()
        state.clear()


class RejectLateStories(beam.DoFn):
    """(one key, DueStory) to the same, but for stories of which even the first sentence came too late.

    Such a story would be passed on and closed at once, with only the sentences that had come by then. A step
    cannot read the watermark, so this one keeps the time of its last timer, which the watermark has passed.
    """

    PASSED = ReadModifyWriteStateSpec("passed", FloatCoder())
    LATEST = ReadModifyWriteStateSpec("latest", FloatCoder())
    TICK = TimerSpec("tick", TimeDomain.WATERMARK)

    def __init__(self, late_s: float) -> None:
        self.late_s = late_s

    def process(
        self,
        element: tuple[int, DueStory],
        passed: Any = beam.DoFn.StateParam(PASSED),
        latest: Any = beam.DoFn.StateParam(LATEST),
        tick: Any = beam.DoFn.TimerParam(TICK),
    ) -> Iterator[Any]:
        _, story = element
        if (passed_s := passed.read()) is not None and story.due_s + self.late_s < passed_s:
            yield _reject(story.key, _too_late(self.late_s))
            return
        if (latest_s := latest.read()) is None or story.due_s > latest_s:
            latest.write(story.due_s)
            tick.set(story.due_s)
        yield element

    @on_timer(TICK)
    def on_tick(
        self,
        timestamp: Any = beam.DoFn.TimestampParam,
        passed: Any = beam.DoFn.StateParam(PASSED),
        latest: Any = beam.DoFn.StateParam(LATEST),
        tick: Any = beam.DoFn.TimerParam(TICK),
    ) -> None:
        """Keep time while no story comes, in steps that double, so that the end of a stream takes few."""
        passed.write(now_s := float(timestamp))
        if (idle_s := now_s - latest.read()) < CLOSED_S:
            tick.set(now_s + max(idle_s, self.late_s / 4, 1))


class GatherDue(beam.DoFn):
    """(key, item) to (key, the items that had come) whenever the watermark reaches them.

    Runners may give each element a bundle of its own, so batching within a bundle would not do.
    """

    ITEMS = BagStateSpec("items", FastPrimitivesCoder())
    FLUSH_S = ReadModifyWriteStateSpec("flush_s", FloatCoder())
    FLUSH = TimerSpec("flush", TimeDomain.WATERMARK)

    def process(
        self,
        element: tuple[int, Any],
        timestamp: Any = beam.DoFn.TimestampParam,
        items: Any = beam.DoFn.StateParam(ITEMS),
        flush_s: Any = beam.DoFn.StateParam(FLUSH_S),
        flush: Any = beam.DoFn.TimerParam(FLUSH),
    ) -> None:
        items.add(element[1])
        if flush_s.read() is None:
            flush_s.write(float(timestamp))
            flush.set(timestamp)

    @on_timer(FLUSH)
    def on_flush(
        self,
        key: Any = beam.DoFn.KeyParam,
        items: Any = beam.DoFn.StateParam(ITEMS),
        flush_s: Any = beam.DoFn.StateParam(FLUSH_S),
    ) -> Iterator[tuple[int, list[Any]]]:
        gathered = list(items.read())
        items.clear()
        flush_s.clear()
        if gathered:
            yield key, gathered
