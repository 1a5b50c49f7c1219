"""Adding rows to decisions.csv in that file's own columns and form. What it has is never changed."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from tieout.encoding import detect_encoding
from tieout.engines.duck import Duck
from tieout.errors import InputError, Problem, shown
from tieout.model.decisions import DECISIONS_FILE, Decision
from tieout.outputs.csv import restorable_text
from tieout.reading.part import Part
from tieout.sources.decisions import open_decisions

_NEW_FILE = b"key,decision,to,by,reason,decided_at\n"


def copy_with_rows(engine: Duck, path: Path, decisions: Sequence[Decision]) -> Path:
    """Write a copy of the file with those rows at its end. They are there in the order given."""
    content = path.read_bytes() if path.exists() else _NEW_FILE
    (before := engine.scratch_file()).write_bytes(content)
    part = open_decisions(engine, before)
    if not part.reading.separator:
        raise InputError(Problem(DECISIONS_FILE, "is a workbook, to which no row can be added", "Save it as CSV."))
    codec = _codec_of(content)
    text = content.decode(codec)
    line_end = found[0] if (found := re.search("\r\n|\n|\r", text)) else "\n"
    rows = io.StringIO()
    rows.write("" if text.endswith(("\n", "\r")) else line_end)
    writer = csv.writer(rows, delimiter=part.reading.separator, lineterminator=line_end)
    writer.writerows(_cells(decision, part, codec) for decision in decisions)
    (after := engine.scratch_file()).write_bytes(content + rows.getvalue().encode(codec))
    return after


def _codec_of(content: bytes) -> str:
    """One that writes no byte order mark, since the rows are not at the start."""
    codec = detect_encoding([content])
    if codec == "utf-16":
        return "utf-16-be" if content.startswith(b"\xfe\xff") else "utf-16-le"
    return "utf-8" if codec in ("ascii", "utf-8-sig") else codec


def _cells(decision: Decision, part: Part, codec: str) -> list[str]:
    positions = part.header.positions
    if decision.to and "target" not in positions:
        raise InputError(Problem(DECISIONS_FILE, "has no column to, which this decision needs", "Add that column."))
    # A file that has no column for the time gets none from us.
    reason = decision.reason if "decided_at" in positions else f"{decision.reason} ({decision.decided_at})"
    cells = [""] * len(part.header.names)
    for column, field, text in (
        ("key", "key", decision.key),
        ("decision", "decision", decision.word),
        ("target", "to", decision.to),
        ("decided_by", "by", decision.by),
        ("reason", "reason", reason),
        ("decided_at", "", decision.decided_at),
    ):
        if column in positions:
            _refuse_unless_it_fits(text, codec, field)
            cells[positions[column]] = restorable_text(text)
    return cells


def _refuse_unless_it_fits(text: str, codec: str, field: str) -> None:
    try:
        text.encode(codec)
    except UnicodeEncodeError as error:
        found = f"has {shown(text[error.start])}, which the encoding of {DECISIONS_FILE} ({codec}) cannot hold"
        raise InputError(
            Problem(field, found, "Spell it without that, or save the file as CSV UTF-8.", field)
        ) from None
