"""Downloads as their makers write them."""

import csv
import shutil
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from pathlib import Path

from statements import Line, write_camt, write_mt940, write_ofx

from simulator.downloads import Download
from simulator.layouts import DAY_FIRST, TABLES
from simulator.life import LEDGER, Firm

_STATEMENTS = {"camt": write_camt, "mt940": write_mt940, "ofx": write_ofx}


def write_workspace(firm: Firm, files: Iterable[Download], root: Path) -> None:
    """Write the settings, and put those files in place of the downloads that were there."""
    shutil.rmtree(root / "sources", ignore_errors=True)
    (root / "sources").mkdir(parents=True)
    settings = f'timezone = "{firm.timezone}"\n[company]\nname = "Made-up Ltd"\ncurrency = "{firm.currency}"\n'
    (root / "tieout.toml").write_text(settings, encoding="utf-8")
    for file in files:
        _write(firm, file, root / "sources" / file.name)


def _write(firm: Firm, file: Download, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if file.layout in _STATEMENTS:
        lines = [Line(row.day, row.amount, row.party, row.text) for row in file.rows]
        details = file.opening, lines, file.first, file.last, file.closing
        _STATEMENTS[file.layout](path, file.account, firm.currency_of(file.account), *details)
    else:
        _write_table(firm, file, path)
    if file.is_torn:
        content = path.read_bytes()
        last_line = content.splitlines(keepends=True)[-1]
        lost = len(content) // 4 if file.layout in _STATEMENTS else len(last_line) * 2 // 3
        path.write_bytes(content[:-lost])


def _write_table(firm: Firm, file: Download, path: Path) -> None:
    rows = [TABLES[file.layout](firm, row) for row in (file.rows[::-1] if file.is_newest_first else file.rows)]
    # With no day past the twelfth, nothing would tell 03/04 from 04/03, and the person would need a setting.
    is_day_first = file.layout in DAY_FIRST and any(row.day.day > 12 for row in file.rows)
    is_german = file.layout == "german table"

    def written(cell: object) -> object:
        if isinstance(cell, date) and is_day_first:
            return f"{cell:%d.%m.%Y}" if is_german else f"{cell:%d/%m/%Y}"
        if isinstance(cell, Decimal) and is_german:
            return f"{cell:,}".translate(str.maketrans(",.", ".,"))
        return cell

    with path.open("w", encoding="utf-8-sig" if file.layout == "paypal" else "utf-8", newline="") as text:
        writer = csv.writer(text, delimiter=";" if is_german else ",")
        writer.writerows([*_titles(file), rows[0], *(map(written, row.values()) for row in rows)])


def _titles(file: Download) -> list[list[str]]:
    day = f"As at {file.last:%d %B %Y}" if file.layout.startswith("xero") else f"As of {file.last:%B %d, %Y}"
    return [["Trial Balance"], ["Made-up Ltd"], [day], []] if file.account == LEDGER else []
