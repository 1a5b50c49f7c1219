"""Each test breaks one step between the store and the staged file, and nothing may be published."""

from decimal import Decimal

import pytest

from tieout.billing.book import assessment, job
from tieout.billing.book.contract import EXTRACT, Row


@pytest.fixture
def office(office):
    """Three billable rows and one on hold, with an extract that a faulty run must leave alone."""
    fees = [{"fee_amount": fee} for fee in (100, Decimal("20.50"), None)]
    office.holds(*fees, {"client_id": "c2", "fee_amount": 7}, accounts=[{}, {"status": "inactive"}])
    office.extract()
    return office


@pytest.mark.parametrize(
    ("placement_id", "field", "value", "message"),
    [
        ("p1", "fee_amount", Decimal(199), "fee_total_billable is 120.50, but its rows come to 219.50"),
        ("p1", "fee_amount", Decimal("100.001"), "billable total by account is 120.50, but its rows come to 120.501"),
        ("p4", "fee_amount", Decimal(8), "total on hold is 7.00, but its rows come to 8.00"),
        ("p4", "billable", True, "fee_total_billable is 120.50, but its rows come to 127.50"),
        ("p3", "billable", False, "billable_count is 3, but its rows come to 2"),
    ],
)
def test_a_row_that_differs_from_what_was_added_up(office, monkeypatch, placement_id, field, value, message):
    def faulty_row(*values):
        fields = dict(zip(Row.__struct_fields__, values, strict=True))
        return Row(**fields | ({field: value} if fields["placement_id"] == placement_id else {}))

    monkeypatch.setattr(assessment, "Row", faulty_row)
    office.refuses(f"does not tie: .*{message}")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: lines[:8] + lines[9:], "placement_count is 4, but its rows come to 3"),
        (lambda lines: lines[:7] + lines[6:], "fee_total_billable is 120.50, but its rows come to 220.50"),
        (lambda lines: [line.replace(b"120.50", b"120.51") for line in lines], "fee_total_billable is 120.51"),
        (lambda lines: lines[:8], "the file just written is not a book extract"),
        (lambda lines: [*lines[:-1], b"\0\0"], "the file just written is cut short"),
    ],
    ids=["a row lost", "a row twice", "another total", "half written", "no end"],
)
def test_a_file_that_is_written_wrongly(office, monkeypatch, damage, message):
    write_json = job.write_json

    def faulty_write(path, document):
        write_json(path, document)
        if path.name == EXTRACT:
            path.write_bytes(b"".join(damage(path.read_bytes().splitlines(keepends=True))))

    monkeypatch.setattr(job, "write_json", faulty_write)
    office.refuses(f"does not tie: .*{message}")


def test_a_placement_that_the_rules_never_saw(office, monkeypatch):
    assess = assessment.Assessment.assess
    monkeypatch.setattr(
        assessment.Assessment, "assess", lambda self, stored, look_up: assess(self, list(stored)[1:], look_up)
    )
    office.refuses("read and not retired is 4, but its rows come to 3")
