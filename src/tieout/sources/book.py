"""The billing book among the downloads. It is only recognised here: bill to cash reads it."""

import re
from collections.abc import Sequence
from pathlib import Path

from tieout.engines.sql import literal
from tieout.reading.part import Reading, TableFile, unreadable
from tieout.sources.intake import Intake
from tieout.sources.source import CERTAIN, Claim, Source

_BOOK, _BESIDE = "Billing book", "Written with the billing book"
_FIRST_KEY = re.compile(rb'\W*\{\s*"(placement_count|billable_count|on_hold_count|fee_total_billable|placements)"')
_LATER_KEY = re.compile(rb'"(billable_count|placement_id|candidate_name)"')
_COUNT = re.compile(rb'"placement_count"\s*:\s*([0-9]{1,7})\b')
_WRITTEN_BESIDE = ("book_manifest.json", "book_review.json", "book_review.html", "book_extract.xlsx", "last_run.json")


class BookSource(Source):
    name = "book"
    layouts = (_BOOK,)
    may_be_certain = True

    def identify(self, file: TableFile, intake: Intake) -> Claim | None:
        if not file.path:
            return None
        if _is_written_beside_a_book(file.path):
            return Claim(file, _BESIDE, CERTAIN)
        head = _head(file)
        is_book = intake.settings_of(file).layout or (_FIRST_KEY.match(head) and _LATER_KEY.search(head))
        return Claim(file, _BOOK, CERTAIN) if is_book else None

    def extract(self, claims: Sequence[Claim], intake: Intake) -> list[Reading]:
        readings = []
        for claim in claims:
            readings.append(reading := Reading(claim.file.name, Path(claim.file.name).suffix[1:], claim.layout))
            if claim.layout == _BOOK:
                intake.extracts.append(claim.file)
                stated = _COUNT.search(_head(claim.file))  # Bill to cash holds it against the rows.
                reading.rows = int(stated[1]) if stated else 0
                columns = f"{literal(reading.file)} as file, range as line, range as row_order"
                intake.leave(
                    f"(select {columns} from range({reading.rows}))", reason="'placements, which move no money'"
                )
        return readings


def _head(file: TableFile) -> bytes:
    assert file.path
    try:
        with file.path.open("rb") as opened:
            return opened.read(2048).replace(b"\0", b"")  # An editor may have saved it as UTF-16.
    except OSError as error:
        raise unreadable(file.name, error) from None


def _is_written_beside_a_book(path: Path) -> bool:
    """The extract's whole folder may be among the downloads, with its review, its manifest and its history."""
    if path.name in ("book_extract.json.gz", "book_review.json.gz"):
        return path.parent.parent.name == "history"
    return path.name in _WRITTEN_BESIDE and path.with_name("book_extract.json").exists()


SOURCE = BookSource()
