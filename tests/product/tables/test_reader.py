import csv
import datetime
import io
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdsum.tables import cells
from sdsum.tables.columns import Column
from sdsum.tables.reader import TableError, read_table

COLUMNS = [
    Column("story_id", cells.text, required=True, aliases=("story",)),
    Column("broadcast_date", cells.date, required=True),
    Column("indexes", cells.integers),
    Column("ranked", cells.boolean),
    Column("start", cells.seconds),
]
DAY = datetime.date(2024, 3, 25)
ROW = {"story_id": "007", "broadcast_date": DAY, "indexes": [2, 0], "ranked": True, "start": None}
HEADER = "story_id,broadcast_date,indexes,ranked\n"


def read(content, columns=COLUMNS):
    data = content if isinstance(content, bytes) else content.encode()
    return list(read_table(io.BytesIO(data), "t.csv", columns))


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (HEADER + "007,2024-03-25,2 0,true", 2),
        ('\ufeff"Story ID";"Broadcast-Date";INDEXES;Ranked\r\n007;25.03.2024;2,0;TRUE\r\n;;;\r\n', 2),
        (
            "Running order, Monday\n\nstory\tbroadcastDate\tindexes\tranked\n\n007\t2024/3/25\t[2, 0]\tyes\n",
            5,
        ),
        (
            'sep=,\r,n,story, broadcast_date, indexes, ranked, start,\r0,x,007, 20240325, "2,0", 1, NA,\r',
            3,
        ),
        (HEADER + HEADER + "007,2024-03-25,2;0,Y", 3),
        ('\n{"Story_ID": "007", "broadcast_date": "2024-03-25", "indexes": [2, 0], "ranked": true}\n\n', 2),
    ],
)
def test_spellings_of_one_table(content, line):
    assert read(content) == [(line, ROW)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "t.csv: the file is empty"),
        ("story_id,day\na,b", "no column named broadcast_date;"),
        ("story_id,Story ID,broadcast_date\n", "line 1 names story_id 2 times"),
        (HEADER + "a,01/02/2024", "line 2: broadcast_date '01/02/2024' could be 2024-01-02 or 2024-02-01"),
        (HEADER + '"a\nb",2024-03-25\n,2024-03-25', "line 4 has no story_id"),
        (HEADER + "a,2024-03-25,1,2,true", "line 2 has more cells than the header"),
        (HEADER + '"a,2024-03-25\nb,2024-03-25\n', "line 2: unexpected end of data"),
        (
            "story;broadcast_date;start\na;2024-03-25;1.200\nb;2024-03-25;12,5",
            "line 2: start '1.200' is unclear",
        ),
        (
            '{"story_id": "a", "broadcast_date": "2024-03-25"}\n{"story_id": ',
            "line 2 is not a whole JSON object",
        ),
        ((HEADER + "台风,2024-03-25").encode("gbk"), "not UTF-8 text; save it as UTF-8"),
    ],
)
def test_faults_name_the_line_and_the_cause(content, message):
    with pytest.raises(TableError, match=message):
        read(content)


@pytest.mark.parametrize(
    "spelled",
    [
        *(
            "2024-03-25",
            "2024.3.25",
            "20240325",
            "2024年3月25日",
            "２０２４/３/２５",
            "25/03/2024",
            "3/25/2024",
        ),
        *(
            "25-Mar-2024",
            "Monday, March 25th, 2024",
            "2024-03-25T00:00:00Z",
            "3/25/2024 12:00:00 AM",
            20240325,
        ),
    ],
)
def test_dates(spelled):
    assert cells.date(spelled) == DAY


@pytest.mark.parametrize(
    ("parse", "spelled", "value"),
    [
        (cells.number, "1,5", 1.5),
        (cells.number, "0,125", 0.125),
        (cells.number, "1.234", 1.234),
        (cells.number, "1.234,5", 1234.5),
        (cells.number, "1,234.5", 1234.5),
        (cells.number, "1\u00a0234,5", 1234.5),
        (cells.integer, "3.0", 3),
        (cells.integer, "1,234", 1234),
        (cells.integer, 2**62 + 1, 2**62 + 1),
        (cells.fraction, "85%", 0.85),
        (cells.seconds, "12.900s", 12.9),
        (cells.seconds, "75:30", 4530),
        (cells.seconds, "01:02:03,500", 3723.5),
        (cells.seconds, "12:01:30 AM", 90),
        (cells.integers, "[]", []),
        (cells.integers, "1,234", [1, 234]),
        (cells.named_numbers, '{"a": 1, "b": null}', {"a": 1.0}),
    ],
)
def test_cells(parse, spelled, value):
    assert parse(spelled) == value


@pytest.mark.parametrize(
    ("parse", "spelled"),
    [
        *((cells.date, spelled) for spelled in ("25/03/24", "45376", "2024-02-30", "113/03/25")),
        *((cells.number, spelled) for spelled in ("1,234", "inf", "1,2,3", True)),
        *((cells.seconds, spelled) for spelled in ("-1", "0:61", "0:61:00", "00:01:30:72", "1:30 PM")),
        *((cells.integer, spelled) for spelled in ("1.5", "1.000", "1,000")),
        (cells.fraction, "85"),
        (cells.boolean, "maybe"),
        (cells.integers, "1-3"),
        (cells.text, ["a"]),
    ],
)
def test_doubtful_cells_are_refused(parse, spelled):
    with pytest.raises(ValueError, match=r"^(is|could) "):
        parse(spelled)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text('a台 ,;|"\n\t').map("<{}>".format), min_size=1), st.sampled_from(",;\t|"))
def test_whatever_the_csv_module_writes_comes_back(texts, separator):
    written = io.StringIO()
    csv.writer(written, delimiter=separator).writerows([("n", "text"), *enumerate(texts)])
    columns = [Column("n", cells.integer, required=True), Column("text", cells.text, required=True)]
    assert [row["text"] for _, row in read(written.getvalue(), columns)] == texts


@pytest.mark.parametrize(("spelled", "seconds"), [("00:01:30:12", 90.48), ("10:00:00;15", 36000.5)])
def test_timecodes_with_frames(spelled, seconds):
    assert cells.seconds(spelled) == seconds


@pytest.mark.parametrize(
    ("spelled", "day"),
    [
        ("2024-03-25T16:00:00Z", 26),
        ("2024-03-25T15:59:59.999Z", 25),
        ("2024-03-25 11:30:00-05", 26),
        ("25 Mar 2024 4:30 PM UTC", 26),
        ("20240325T163000+0000", 26),
        ("2024-03-25 23:30", 25),
    ],
)
def test_a_zone_decides_the_date_of_a_time_with_an_offset(spelled, day):
    assert cells.date(spelled, lambda: ZoneInfo("Asia/Taipei")) == datetime.date(2024, 3, day)
    assert cells.date(spelled) == DAY


PROSE = [
    Column("story_id", cells.text),
    Column("date", cells.date),
    Column("text", cells.text, required=True),
]


@pytest.mark.parametrize("date", ["2024-03-25", ""])
@pytest.mark.parametrize("separator", ",;\t")
def test_a_quotation_that_runs_over_rows_leaves_them_rows(separator, date):
    said = ['"The lock is shut.', "Boats must wait.", 'We are sorry."', "So said the keeper."]
    rows = [["story_id", "date", "text"], *(["lock", date, text] for text in said)]
    found = read("".join(separator.join(row) + "\n" for row in rows), PROSE)
    assert [(line, row["text"]) for line, row in found] == list(enumerate(said, 2))


def test_a_quotation_runs_over_rows_in_any_column():
    found = read('text,story_id\n"It is shut.,old lock\nWe are sorry.",old lock\n', PROSE)
    assert [row["text"] for _, row in found] == ['"It is shut.', 'We are sorry."']


@pytest.mark.parametrize(
    "text", ["Gales, rain, hail\nand then, at last, sun.", "Shut.\n2,000,000 were lost."]
)
def test_a_quoted_cell_may_have_lines_and_commas(text):
    for date in ("2024-03-25", ""):
        [(_, row)] = read(f'story_id,date,text\nlock,{date},"{text}"\n', PROSE)
        assert row["text"] == text


def test_a_file_that_is_marked_as_utf_8_is_not_garbled_by_another_encoding():
    stream = io.BytesIO("\ufefftext\n船闸\n".encode())
    with pytest.raises(TableError, match=r"not GB18030 text; name its encoding with --encoding \(utf-8"):
        next(read_table(stream, "t.csv", PROSE, "gb18030", "--encoding"))


def workbook(sheets, merged=None):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merged:
        sheet.merge_cells(merged)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def test_a_workbook_reads_as_its_csv_does():
    header = ["Story", "Broadcast date", "Indexes", "Ranked", "Start"]
    monday = [["Running order"], [], header, [7, DAY, "2 0", True, datetime.time(0, 1, 30, 500_000)], []]
    tuesday = [
        header,
        ["a", "25.03.2024", 3, None, datetime.timedelta(hours=25)],
        ["b", None, None, None, 4.5],
    ]
    content = workbook({"Notes": [["Not a table"]], "Monday": monday, "Tuesday": tuesday}, merged="B2:B3")
    same = "story,broadcast_date,indexes,ranked,start\n7,{0},2 0,yes,90.5\na,{0},3,,90000\nb,{0},,,4.5"
    assert [row for _, row in read(content)] == [row for _, row in read(same.format(DAY))]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"A": [["story", "broadcast_date"], ["a", "soon"]]}, "sheet 'A': line 2: broadcast_date 'soon'"),
        ({"A": [["story", "day"]]}, "no column named broadcast_date"),
        ({"A": [*[[]] * 2000, {"XFD": "stray"}]}, "2,001 rows and 16,384 columns"),
        (None, "cannot be opened"),
    ],
)
def test_faults_of_a_workbook(sheets, message):
    with pytest.raises(TableError, match=message):
        read(workbook(sheets) if sheets else workbook({})[:500])
