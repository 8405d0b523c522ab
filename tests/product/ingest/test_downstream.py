"""What ingest writes, as `summarize` and `train` take it."""

import shutil

import numpy as np
import pyarrow.dataset

from tests.product.ingest.audio.voices import encoded, voice
from tests.product.ingest.bulletin import LINES, NEWS, RUNDOWN, srt


def published(column):
    rows = pyarrow.dataset.dataset("dataset").to_table().to_pylist()
    return {row["story_id"].rpartition("/")[2]: row[column] for row in rows}


def test_a_shortened_transcript_wins_even_from_a_fresh_folder(write, ingest, sdsum):
    for lines in (LINES, LINES[:2]):
        shutil.rmtree("avro", ignore_errors=True)
        ingest(write(NEWS, srt(lines)))
        sdsum("summarize", "avro", "--output", "dataset", "--method", "lead")
        assert list(published("sentence_count").values()) == [len(lines)]


def test_a_changed_rundown_leaves_exactly_its_own_stories(write, ingest, sdsum):
    ingest(write(NEWS, srt()), "--rundown", write("r.csv", RUNDOWN))
    sdsum("summarize", "avro", "--output", "dataset", "--method", "lead")
    changed = RUNDOWN.replace("storm", "gale") + "news-2024-03-25,music,0:45,\n"
    assert "Retired 1 earlier story" in ingest(NEWS, "--rundown", write("r.csv", changed))
    sdsum("summarize", "avro", "--output", "dataset")
    assert published("flags") == {"bridge": [], "gale": [], "music": ["no-speech"], "(unlisted)": []}


def test_a_transcript_named_as_beams_drafts_are_is_summarised(write, ingest, sdsum):
    write("in/beam-temp-2024-03-25.srt", srt())
    ingest("in")
    sdsum("summarize", "avro", "--output", "dataset", "--method", "lead")
    assert list(published("sentence_count").values()) == [4]


def test_a_ranker_learns_which_sentence_was_stressed(write, ingest, sdsum):
    random = np.random.default_rng(0)
    vocabulary = [first + second for first in ("ba", "ko", "mi", "su", "te", "lo") for second in "dgklmnprst"]
    stressed, rundown = {}, "file,story_id,start,date\n"
    for number in range(130):
        name, key = f"s{number}", random.integers(6)
        lines = [" ".join(random.choice(vocabulary, 5, replace=False)) + "." for _ in range(6)]
        pitches = (
            random.uniform(100, 180) * random.uniform(0.95, 1.05, 6) * np.where(np.arange(6) == key, 1.4, 1)
        )
        write(f"in/{name}.wav", encoded(np.concatenate([voice(p, -20, 8000, 0.3) for p in pitches]), 8000))
        cues = (f"0:{n * 0.3:06.3f} --> 0:{n * 0.3 + 0.3:06.3f}\n{line}\n\n" for n, line in enumerate(lines))
        write(f"in/{name}.srt", "".join(cues))
        stressed[name] = lines[key]
        rundown += f"{name},{name},0,2024-03-{25 + (number >= 120)}\n"
    known = "".join(f"{name},2024-03-25,{line}\n" for name, line in list(stressed.items())[:120])
    write("references.csv", "story_id,broadcast_date,text\n" + known)

    ingest("in", "--rundown", write("r.csv", rundown), "--audio", "in")
    sdsum(
        "train", "avro/2024-03-25", "--references", "references.csv", "--rankers", "mrle", "--output", "model"
    )
    options = ["--model", "model", "--method", "mrle", "--max-sentences", "1"]
    sdsum("summarize", "avro/2024-03-26", "--output", "dataset", *options)
    assert sum(summary == stressed[name] for name, summary in published("summary").items()) >= 9  # of 10
