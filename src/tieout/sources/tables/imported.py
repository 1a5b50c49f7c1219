"""A folder of tables that `import` wrote: whether they are as it left them, and where each row came from."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from tieout.doubts import Doubt, doubt
from tieout.engines.duck import Duck, open_duck
from tieout.errors import InputError, Location, Problem
from tieout.manifest import manifest_path, read_manifest, sha256_if_present, typed_part
from tieout.money import Currency
from tieout.reading.local import LocalFiles
from tieout.reading.local_parts import StreamedPart
from tieout.reading.part import Reading, TableFile
from tieout.reading.schema import Column, Schema
from tieout.settings import TableSettings

JOB = "import"
MANIFEST = manifest_path(Path(), JOB).name

_ORIGIN_COLUMNS = Schema("origins", (Column("source_file", "text"), Column("source_line", "text")))
_MARK = re.compile("import_[0-9a-f]{12}")


def import_mark(digest: str) -> str:
    """The name of an empty last column, by which even a table with no rows shows which import wrote it."""
    return f"import_{digest[:12]}"


class _Details(Struct):
    caveats: list[str] = []
    warnings: list[str] = []
    doubts: list[Doubt] = []  # The same, with their facts. The first release kept only the words.
    mark: str | None = None
    settled_in: str | None = None


@dataclass(frozen=True)
class ImportRecord:
    """What an import's manifest says."""

    folder: Path
    digests: dict[str, str]  # By each table's file name.
    caveats: list[str]
    doubts: list[Doubt]
    mark: str | None
    settled_in: str | None  # The currency, if what was settled in it was written in place of any charge in another.

    def doubts_of_currency(self, currency: Currency) -> list[Doubt]:
        if self.settled_in in (None, currency.code):
            return []
        text = (
            f"These tables were imported for a company that reports in {self.settled_in}, so some rows have what was "
            f"settled in place of what was charged. Import them again, now that the currency is {currency.code}."
        )
        return [doubt("import_in_other_currency", text, imported_in=self.settled_in, currency=currency.code)]

    def changed_tables(self, digest_of: Mapping[Path, str | None]) -> list[str]:
        return [name for name, digest in self.digests.items() if digest_of.get(self.folder / name) != digest]


def read_import_record(folder: Path) -> ImportRecord | None:
    path = folder / MANIFEST
    if not path.exists():
        return None
    manifest = read_manifest(path)
    details = typed_part(manifest.details, _Details, path)
    doubts = details.doubts or [doubt("import_warned", text, sentence=text) for text in details.warnings]
    return ImportRecord(folder, manifest.outputs, details.caveats, doubts, details.mark, details.settled_in)


def hold_against_import(
    record: ImportRecord | None, readings: Sequence[Reading], digest_of: Mapping[Path, str | None]
) -> list[Doubt]:
    """Doubts about what is not as its import wrote it. Tables from two imports are an error."""
    marks = {reading.file: name for reading in readings for name in reading.ignored_columns if _MARK.fullmatch(name)}
    expected = record.mark if record else next(iter(marks.values()), None)
    found = f"is from another import than {MANIFEST if record else 'the other tables'}, as when one is cut short"
    strangers = [file for file, mark in marks.items() if mark != expected]
    if strangers:
        raise InputError(*(Problem(file, found, "Run the import again, with --force.") for file in strangers))
    if not record:
        unknown = "so edits to them, and what the import could not know, cannot be told"
        text = f"These tables were imported, but {MANIFEST} is not beside them, {unknown}."
        return [doubt("import_manifest_missing", text)] if marks else []
    edited = "was edited or replaced after the import, so these figures do not come from the exports alone."
    edits = [doubt("import_edited", f"{name} {edited}", file=name) for name in record.changed_tables(digest_of)]
    return [*record.doubts, *edits]


def find_origins(engine: Duck, path: Path, lines: Collection[int]) -> dict[int, Location]:
    """For those lines of an imported table that say so, the export's file and line."""
    origins = {}
    with suppress(InputError):
        part = LocalFiles(engine).open_part(TableFile(path.name, path), [_ORIGIN_COLUMNS], TableSettings())
        if not (part.header.is_complete and isinstance(part, StreamedPart)):
            return {}
        file_at, line_at = (part.header.positions[column.name] for column in _ORIGIN_COLUMNS.columns)
        last = max(lines)
        for line, cells in part.rows():
            if line in lines and max(file_at, line_at) < len(cells) and cells[line_at].isdecimal():
                origins[line] = Location(cells[file_at], int(cells[line_at]))
            if line >= last:
                break
    return origins


@contextmanager
def problems_at_their_exports(record: ImportRecord | None) -> Iterator[None]:
    """Tell a problem in a table that is as the import wrote it at its line in the user's own export."""
    try:
        yield
    except InputError as error:
        if not record:
            raise
        named = [phrase for problem in error.problems for phrase in (problem.location, *problem.phrases)]
        origins = _origins_of(record, [phrase for phrase in named if isinstance(phrase, Location)])
        raise InputError(*(_at_its_export(problem, origins) for problem in error.problems), more=error.more) from None


def _origins_of(record: ImportRecord, locations: Collection[Location]) -> dict[Location, Location]:
    origins = {}
    with open_duck() as engine:
        for name, digest in record.digests.items():
            lines = {line for file, line in locations if file == name}
            if lines and sha256_if_present(record.folder / name) == digest:
                for line, origin in find_origins(engine, record.folder / name, lines).items():
                    origins[Location(name, line)] = origin
    return origins


def _at_its_export(problem: Problem, origins: Mapping[Location, Location]) -> Problem:
    if not problem.location:
        return problem
    phrases = [phrase if isinstance(phrase, str) else origins.get(phrase, phrase) for phrase in problem.phrases]
    if problem.location not in origins:
        return Problem.at(problem.location, phrases, problem.remedy, problem.column)
    if problem.column in ("currency", "status"):  # A rate or a setting mends these.
        remedy = problem.remedy
    elif problem.column == "date":
        remedy = "Export it again with all of its date columns, such as Refunded date (UTC), and import that."
    else:
        remedy = "Export it again, unedited, and import that."
    return Problem.at(origins[problem.location], phrases, remedy)
