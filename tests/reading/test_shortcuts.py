"""What SQL reads by itself, for speed, is what Python would have read."""

import re
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from itertools import cycle, product
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from support import HEADERS, csv_rows, refusal, workspace
from tables import read, read_workspace

import tieout
from tieout.reading import amount_columns, local_parts
from tieout.reading.amounts import MARKS, framed_number, read_amount, to_four_places
from tieout.reading.part import HEAD_ROWS


def payments(*rows, header=HEADERS["payments"]):
    return "\n".join([header, *(f"P{number},O1,{row}" for number, row in enumerate(rows)), ""])


def test_amounts_in_a_frame_are_read_without_python(monkeypatch):
    written = {
        '"$1,234.50",USD': "1234.50", "-$2.00,usd": "-2", "($3.25),USD": "-3.25", "$-4,USD": "-4", "(5.10),USD": "-5.1",
        "6.00 €,EUR": "6", "-7.00 €,EUR": "-7", "8.5-,EUR": "-8.5", "9,JPY": "9",
    }  # fmt: skip
    monkeypatch.setattr(amount_columns._AmountColumn, "_read_spellings", lambda *_: pytest.fail("Python read them"))
    result = read(payments=payments(*(f"{cells},captured" for cells in written)))
    assert result.rows("amount") == [(Decimal(amount),) for amount in written.values()]


@pytest.mark.parametrize(
    ("cells", "complaint"),
    [("$5.00,EUR", "contradicts the currency"), ("-$-5.00,USD", "is not an amount"), ("$,USD", "is not an amount")],
)
def test_a_usual_frame_excuses_nothing(cells, complaint):
    message = refusal(payments=payments("$1.00,USD,captured", "-$2.00,USD,captured", f"{cells},captured"))
    assert "payments.csv:4" in message
    assert complaint in message


def after_plain_rows(*rows, plain="1.50"):
    """Payments whose first rows show the decimal mark, and nothing else of how the later ones are written."""
    return payments(*[f'"{plain}",USD,captured'] * HEAD_ROWS, *rows)


def test_python_reads_a_frame_once_that_the_first_rows_do_not_show(monkeypatch):
    seen = []
    monkeypatch.setattr(amount_columns, "read_amount", lambda text: seen.append(text) or read_amount(text))
    amounts = [Decimal(cents) / 100 for cents in range(99_990, 100_040)]
    rows = [f'"(€{amount:,.2f})",EUR,captured' for amount in amounts]
    assert read(payments=after_plain_rows(*rows)).rows("amount")[HEAD_ROWS:] == [(-amount,) for amount in amounts]
    assert seen == ["(€1)"]


@pytest.mark.parametrize(
    ("cells", "complaint"),
    [("£25.00,EUR", "'£25.00' contradicts the currency"), ("-£-25.00,GBP", "'-£-25.00' is not an amount")],
)
def test_a_later_frame_is_refused_by_its_own_text(cells, complaint):
    message = refusal(payments=after_plain_rows("£24.00,GBP,captured", f"{cells},captured"))
    assert f"payments.csv:{HEAD_ROWS + 3}" in message
    assert complaint in message.replace('"', "'")


@pytest.mark.parametrize("mark", MARKS)
def test_later_frames_give_what_python_reads_of_the_whole_text(mark):
    befores = ["", "-", "+", "(", "€", "-€ ", "€\u2212", "(EUR ", "eur\u00a0", mark, "１"]
    numbers = ["0", "007", "12345678901234", "1,234", "1.234", "12,34", "12.34", "1,234.5678", "1.234,5678", "1E3"]
    numbers += ["1 234,50", "1'234.50", "1\u202f234\u202f567", "12,34,567.50", "0,123", "1.50000"]
    texts = ["".join(pieces) for pieces in product(befores, numbers, ["", ")", "-", " €", " EUR)", "５"])]
    readings = {text: read_amount(text).readings.get(mark) for text in texts}
    usable = {text: value for text, value in readings.items() if value is not None and to_four_places(value) == value}
    result = read(payments=after_plain_rows(*(f'"{text}",EUR,captured' for text in usable), plain=f"1{mark}50"))
    assert dict(zip(usable, (amount for (amount,) in result.rows("amount")[HEAD_ROWS:]), strict=True)) == usable
    for text in readings.keys() - usable.keys():
        if found := re.match(framed_number(mark), text):
            assert mark not in read_amount(text.replace(found[1], "1")).readings


@pytest.mark.parametrize(
    ("zone", "start"),
    [
        ("America/Santiago", "2024-04-05"),  # Its clocks change at midnight.
        ("America/St_Johns", "2010-11-05"),  # At 00:01, back into the day before.
        ("Pacific/Apia", "2011-12-28"),  # It skipped a day.
    ],
)
def test_a_timestamps_day_is_the_zones_around_a_change_of_its_clocks(zone, start):
    first = datetime.fromisoformat(start).replace(tzinfo=UTC)
    offsets = cycle(timezone(timedelta(minutes=minutes)) for minutes in (0, 840, -720, 345, -210))
    moments = [
        (first + timedelta(minutes=30 * half_hour, seconds=seconds)).astimezone(next(offsets))
        for half_hour, seconds in product(range(4 * 48), (-0.5, 0, 59, 60))
    ]
    rows = [f"1,USD,failed,{moment.isoformat()}" for moment in moments] + [f"1,USD,failed,{start} 23:59"]
    root = workspace(payments=payments(*rows, header=f"{HEADERS['payments']},date"), toml=f'timezone = "{zone}"')
    days = [moment.astimezone(ZoneInfo(zone)).date() for moment in moments] + [first.date()]
    assert read_workspace(root, has_period=True).rows("day") == [(day,) for day in days]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_blank_lines_keep_each_rows_line_and_a_file_out_of_python(monkeypatch, line_end):
    root = workspace(payments=None)
    (root / "in" / "payments").mkdir()
    expected = []
    for name, blanks in {"a": {2, 3, 7, 9_000, 29_999}, "b": set(), "c": {5}}.items():
        lines = {line: f"{name}{line},O1,1,USD,failed" for line in range(2, 30_001 if name == "a" else 9)}
        text = line_end.join([HEADERS["payments"], *("" if line in blanks else row for line, row in lines.items())])
        (root / "in" / "payments" / f"{name}.csv").write_bytes(text.encode())
        expected += [(f"{name}{line}", line) for line in lines if line not in blanks]
    monkeypatch.setattr(local_parts.StreamedPart, "store", lambda *_: pytest.fail("Python read them"))
    result = read_workspace(root)
    assert result.rows("id, line") == expected
    skipped = [reading.skipped for reading in result.readings if reading.table == "payments"]
    assert skipped == [{"blank": 5}, {}, {"blank": 1}]


@pytest.mark.parametrize(("header", "zone"), [("created", ""), ("created_utc", "Z")])
def test_usual_clocks_are_written_as_the_others_are(header, zone):
    clocks = {" 09:05:07": zone, "T09:05:07Z": "Z", ", 9:05:07": zone, " 09:05:07.5": zone, " 09:05:07+01": "+01:00"}
    rows = [f't{number},"2024-10-05{clock}",usd,1,charge' for number, clock in enumerate(clocks)]
    Path("a.csv").write_text("\n".join([f"balance_transaction_id,{header},currency,gross,reporting_category", *rows]))
    tieout.import_exports(["a.csv"], "in")
    assert [row["date"] for row in csv_rows("in/payments.csv")] == [f"2024-10-05T09:05:07{z}" for z in clocks.values()]
