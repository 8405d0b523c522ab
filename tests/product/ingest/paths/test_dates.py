import datetime

import pytest

from sdsum.ingest.paths.dates import DatePattern, date_in

DAY = datetime.date(2024, 3, 25)


@pytest.mark.parametrize(
    "path",
    """
    2024-03-25 news_2024_03_25_1900 2024-03-25-2000 cctv1.2024.3.25 20240325 r20240325190000 20240325T1900Z
    2024年3月25日新闻 ２０２４年３月２５日 25-03-2024 1900-03-25-2024 25Mar2024 March-25th-2024 2024-Mar-25
    2024-03-25T19-00-00 19-00-2024-03-25 id20249999-20240325 radio4-march-2024-03-25 5-market-2024-03-25
    bbc20240325 cctv1news20240325 20240325ch1 2024/03/25/news 2024/3/25 2024-03/25/am/news 2024/0325/news
    year=2024/month=03/day=25/news 20240325/news 2024/March/25/news 2024年/3月/25日/新闻 2023/01/01/20240325
    2020-01-01/2024-03-25/news 2024/03/25/2024-03-25_2024-03-26 2024/2024-03/2024-03-25/news
    """.split(),
)
def test_dates_in_names_and_folders(path):
    assert date_in(f"/in/{path}.srt") == DAY


def test_folders_settle_the_order_of_day_and_month():
    assert date_in("/in/2024/02/01/news-01-02-2024.srt") == datetime.date(2024, 2, 1)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("books-24-03-25", "no date"),
        ("clip-1202403251", "no date"),
        ("c20240325e1", "no date"),
        ("x7k20240325q2", "no date"),
        ("x7k20240325q", "no date"),
        ("20240325-1a2b-4c3d-8e9f-0123456789ab", "no date"),
        ("backup-2025-01-05/news", "no date"),
        ("2024/11/news", "no date"),
        ("2024/111", "no date"),
        ("2024-03-25_2024-03-26", "more than one date"),
        ("radio-4-march-2024-09-09", "more than one date"),
        ("25-03-2024-10-30", "more than one date"),
        ("news-01-02-2024", "could be 2024-01-02 or 2024-02-01"),
        ("2024/05/05/news-01-02-2024", "could be 2024-01-02 or 2024-02-01"),
    ],
)
def test_a_date_is_never_guessed(path, message):
    with pytest.raises(ValueError, match=message):
        date_in(f"/in/{path}.srt")


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("%d%m%y", "010101/news_250324_1900"),
        ("%m-%d-%Y", "news-3-25-2024"),
        ("%Y/*/%d%b", "2024/radio/25MAR"),
        ("news-%Y-%m-%d/", "news-2024-03-25/2025-01-05"),
        ("%y%j%H%M", "r240851900"),
    ],
)
def test_patterns(pattern, path):
    assert DatePattern(pattern).date_in(f"/in/{path}.srt") == DAY


def test_a_path_must_fit_its_pattern_once():
    with pytest.raises(ValueError, match="no date like"):
        DatePattern("%d%m%y").date_in("/in/1250324.srt")
    with pytest.raises(ValueError, match="more than one date"):
        DatePattern("%d%m%y").date_in("/in/250324-260324.srt")
