import io
import os

import numpy as np
import pytest

from sdsum.ingest.audio.acoustics import contours_of
from tests.product.ingest.audio.voices import encoded, voice


def srt(count):
    return "".join(f"00:00:{n:02},000 --> 00:00:{n + 1:02},000\nItem {n}.\n\n" for n in range(count))


@pytest.mark.parametrize(("rate", "kind"), [(8000, "WAV"), (22_050, "FLAC"), (44_100, "MP3")])
def test_features_are_those_of_the_signal(write, ingest, records, rate, kind):
    noise = np.random.default_rng(0).normal(0, 0.01, rate)
    fading = np.concatenate([voice(300, -10, rate, 0.5), voice(300, -30, rate, 0.5)])
    samples = np.concatenate([voice(110, -20, rate), voice((150, 250), -26, rate), noise, fading])
    write(f"media/20240325.{kind.lower()}", encoded(np.column_stack([samples, samples]), rate, kind))
    ingest(write("20240325.srt", srt(4)), "--audio", "media")
    level, glide, hiss, fade = (record["features"] for record in records())

    def measures(features, kind):
        return [features.get(f"{kind}_{name}") for name in ("min", "max", "mean", "range", "change")]

    assert measures(level, "pitch") == pytest.approx([110, 110, 110, 0, None], abs=1)
    assert measures(level, "energy") == pytest.approx([-20, -20, -20, 0, None], abs=1.5)
    assert measures(glide, "pitch") == pytest.approx([150, 250, 200, 100, 90], abs=6)
    assert measures(glide, "energy") == pytest.approx([-26, -26, -26, 0, -6], abs=1.5)
    assert measures(hiss, "pitch") == [None] * 5
    assert measures(fade, "pitch") == pytest.approx([300, 300, 300, 0, None], abs=4)
    assert measures(fade, "energy")[:4] == pytest.approx([-30, -10, -20, 20], abs=1.5)
    assert records()[0]["media_uri"].endswith(f"/media/20240325.{kind.lower()}")


def test_contours_run_on_across_blocks_and_through_noise():
    samples = voice((70, 450), seconds=45) + np.random.default_rng(0).normal(0, 0.02, 45 * 16_000)
    pitch = contours_of(io.BytesIO(encoded(samples)), "a.wav").pitch
    assert len(pitch) == 4500
    assert pitch[5:-5] == pytest.approx(np.linspace(70, 450, 4500)[5:-5], rel=0.02)


def test_rows_keep_their_own_features_and_name_their_audio(write, ingest, records):
    write("media/tape.wav", encoded(voice(200)))
    write(
        "t.csv",
        'story_id,date,text,start_s,end_s,media_uri,features\na,20240325,Hi,0,1,s3://b/tape.mp4,{"x": 1}',
    )
    ingest("t.csv", "--audio", "media")
    features = records()[0]["features"]
    assert (features["x"], features["pitch_mean"]) == pytest.approx((1, 200), abs=0.5)


def test_audio_of_one_name_is_told_apart_by_its_folder(write, ingest, records):
    for station, pitch in (("one", 100), ("two", 200)):
        write(f"media/{station}/20240325.wav", encoded(voice(pitch)))
        write(f"text/{station}/20240325.srt", srt(1))
    ingest("text", "--audio", "media", "--treat-as", "repeat")
    assert sorted(round(record["features"]["pitch_mean"]) for record in records()) == [100, 200]
    write("text/three/20240325.srt", srt(1))
    os.remove("media/two/20240325.wav")
    assert "three/20240325.srt: media has no audio" in ingest("text", "--audio", "media", status=3)
    write("media/two/20240325.wav", encoded(voice(200)))
    assert "its audio could be" in ingest(write("20240325.srt", srt(1)), "--audio", "media", status=1)


@pytest.mark.parametrize(
    ("name", "content", "audio", "message"),
    [
        ("other-20240325.srt", srt(1), encoded(voice(100)), "has no audio named other-20240325"),
        ("20240325.srt", srt(1), b"not audio", "20240325.wav cannot be read"),
        ("20240325.srt", srt(50), encoded(voice(100)), "lasts only 1 s"),
        ("20240325.txt", "Rain.", encoded(voice(100)), "it has no times"),
    ],
    ids=["missing", "damaged", "short", "untimed"],
)
def test_unusable_audio_sets_the_transcript_aside(write, ingest, records, name, content, audio, message):
    write("media/20240325.wav", audio)
    assert message in ingest(write(name, content), "--audio", "media", status=1)
    assert not records()
