"""What a sheet's XML shows and the workbook reader does not: errors, stale formulas, and what is hidden.

The XML is searched and not parsed, as `ElementTree.iterparse` takes three times as long over a large sheet.
"""

import re
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

from tieout.errors import InputError, Problem
from tieout.reading.headers import MAX_COLUMNS

_MAX_AREA = 100_000_000  # The reader holds the whole rectangle that a sheet's cells span.
_VALUE = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)([0-9]+)"[^>/]*>')
_ERROR = re.compile(rb'<(?:\w+:)?c (?=[^>]*\bt="e")[^>]*?\br="([A-Z]+)([0-9]+)"[^>/]*>.*?v>(#[^<]*)<', re.DOTALL)
_UNCALCULATED = re.compile(
    rb'<c (?![^>]*\bt="str")[^>]*?\br="([A-Z]+)([0-9]+)"[^>]*><f[^<]*(?:</f>)?(<v ?/>|<v>0?</v>)?</c>'
)
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row (?=[^>]*\b(?:hidden="(?:1|true)"|ht="0"))[^>]*?\br="([0-9]+)"')
_HIDDEN_COLUMNS = re.compile(
    rb'<(?:\w+:)?col (?=[^>]*\b(?:hidden="(?:1|true)"|width="0"))(?=[^>]*\bmin="([0-9]+)")[^>]*?\bmax="([0-9]+)"'
)


@dataclass
class SheetFacts:
    """Rows and columns count from 0."""

    cells_without_value: dict[tuple[int, int], str] = field(default_factory=dict)  # The reader gives them as blanks.
    hidden_rows: set[int] = field(default_factory=set)  # By hand, by a filter or in a folded group.
    hidden_columns: list[range] = field(default_factory=list)
    counts_from_1904: bool = False  # As Excel for the Mac once did. Otherwise its days count from 1900.


def scan_sheet(archive: zipfile.ZipFile, name: str, file: str) -> SheetFacts:
    """Find the sheet's facts in one pass, which also refuses one too large to hold."""
    workbook = archive.read("xl/workbook.xml")
    is_stale = b'fullCalcOnLoad="1"' in workbook  # Programs that cannot calculate set this, and store 0.
    sheets = ElementTree.fromstring(workbook).iterfind(".//{*}sheet")
    link = {sheet.get("name"): value for sheet in sheets for key, value in sheet.items() if key.endswith("}id")}[name]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {relation.get("Id"): relation.get("Target", "") for relation in links}[link]
    facts, rest, width, height = SheetFacts(), b"", 0, 0
    facts.counts_from_1904 = bool(re.search(rb'\bdate1904="(?:1|true)"', workbook))
    with archive.open(target[1:] if target.startswith("/") else f"xl/{target}") as xml:
        while chunk := xml.read(2**20):
            whole, _, rest = (rest + chunk).rpartition(b"row>")
            if found := _VALUE.findall(whole):
                width = max(width, *map(_column, {letters for letters, _ in found}))
                height = max(height, int(found[-1][1]))
            for letters, row, error in _ERROR.findall(whole) if b't="e"' in whole else ():
                facts.cells_without_value[int(row) - 1, _column(letters)] = error.decode(errors="replace")
            for letters, row, value in _UNCALCULATED.findall(whole) if b"<f" in whole else ():
                if is_stale or b"0" not in value:
                    facts.cells_without_value[int(row) - 1, _column(letters)] = "#FORMULA!"
            facts.hidden_rows.update(int(row) - 1 for row in _HIDDEN_ROW.findall(whole))
            facts.hidden_columns += [range(int(first) - 1, int(last)) for first, last in _HIDDEN_COLUMNS.findall(whole)]
    if width >= MAX_COLUMNS or width * height > _MAX_AREA:
        span = f"spans {width + 1:,} columns and {height:,} rows"
        raise InputError(Problem(file, f"{span}, past {MAX_COLUMNS:,} columns or {_MAX_AREA:,} cells", "Trim it."))
    return facts


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1
