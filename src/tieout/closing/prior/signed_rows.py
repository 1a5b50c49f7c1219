"""The movements of all the signed days as they stand, put together from each close's own and from its restatements."""

from collections.abc import Iterator, Mapping, Sequence

from tieout.books.build import MOVEMENTS
from tieout.books.runner import no_rows
from tieout.books.steps import TABLES_PREFIX
from tieout.closing.files import RESTATED, SIGNATURE, VANISHED
from tieout.closing.prior.kept_rows import kept_rows, of_its_close
from tieout.closing.prior.predecessors import Predecessors
from tieout.closing.signatures.chain import KeptFile, SignedClose
from tieout.engines import Row
from tieout.engines.duck import Duck
from tieout.engines.sql import literal, sql_file
from tieout.sources import downloads

_SIGNED_FILES = {"signed_in": "integer", "file": "varchar", "layout": "varchar", "is_still_read": "boolean"}
_SIGNED_FILES |= {"last_day": "date"}


def open_signed_rows(engine: Duck, before: Predecessors) -> None:
    """Make `all_signed`. `signed_in` numbers the close that has a row, and is null where none has its file."""
    before.last.unedited(SIGNATURE)
    own_rows = []
    if base := before.last_without_books:
        days = f"day between {literal(base.signature.chain_starts_on)} and {literal(base.signature.last_day)}"
        own_rows.append(f"select *, nth as signed_in from {_numbered(MOVEMENTS, [base], before)} where {days}")
        if base.signature.previous:
            own_rows.append(f"from {_numbered(VANISHED, [base], before)}")
    if closes := before.with_books:
        own_rows.append(f"select *, nth as signed_in from {_numbered(MOVEMENTS, closes, before)} where is_in_period")
    kept = " union all by name ".join(f"({query})" for query in [*own_rows, no_rows({"layout": "varchar"})])
    if later := [close for close in closes if close.signature.previous]:
        engine.create_table("restated_rows", f"from {_numbered(RESTATED, later, before)}")
        if any(engine.count_rows("restated_rows", ["true"])):  # Otherwise each use would read the ids in vain.
            kept = sql_file(__package__, "sql/carried/last_restated", own_rows=kept)
    engine.create_view("all_signed", sql_file(__package__, "sql/carried/all_signed", kept=kept))


def choose_rows_to_compare(engine: Duck, before: Predecessors) -> None:
    """Make `as_signed`, of the signed movements that are held against today's: all but those that rest."""
    if before.resting:
        is_compared = f"day >= {literal(before.resting.horizon)} or is_receipt"
        engine.create_table("as_signed", f"from all_signed where {is_compared}")
    else:
        engine.create_view("as_signed", "from all_signed")


def describe_signed_files(engine: Duck, before: Predecessors, read_today: set[str]) -> None:
    """Make `signed_files`. `read_today` has the digest of each file that this run reads."""

    def rows() -> Iterator[Row]:
        query = "select signed_in, file, max(day) from as_signed where signed_in >= 0 group by all"
        for number, file, last_day in list(engine.rows(query)):
            close = before.closes[number]
            layouts = {reading.file: reading.table for reading in close.readings}
            yield number, file, layouts.get(file, ""), _digest_of(file, close.files_read) in read_today, last_day

    engine.load_rows("signed_files", _SIGNED_FILES, list(rows()))


def _digest_of(file: str, files_read: Mapping[str, KeptFile]) -> str | None:
    """A row's file may be a sheet of a workbook or a member of a zip, whose name then goes on."""
    path = file if file.startswith(TABLES_PREFIX) else f"{downloads.FOLDER}/{file}"
    name = max((name for name in files_read if path.startswith(name)), key=len, default=None)
    return name and files_read[name].sha256


def _numbered(name: str, closes: Sequence[SignedClose], before: Predecessors) -> str:
    """The rows that some of the closes keep, with `nth` as a close's place among them all."""
    place = of_its_close([before.closes.index(close) for close in closes])
    return f"(select * replace ({place} as nth) from {kept_rows(name, *closes)})"
