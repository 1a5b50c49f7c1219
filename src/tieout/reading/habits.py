"""What a file's first rows show of how all its rows are written."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from tieout.reading.amounts import Frame, frame_of, read_amount
from tieout.reading.headers import Header, header_words
from tieout.settings import TableSettings

_MONEY_HEADER = re.compile(r"(?<![a-z])(amount|total|fee|gross|net|tax|price)s?$", re.IGNORECASE)
_COMMON_WORDS = 12
_COMMON_FRAMES = 8


class AmountHabit(NamedTuple):
    decimal_mark: str | None  # None: the first rows do not show it.
    grouping: str = ""  # What stands between thousands.
    is_certain: bool = False  # The settings or the file's own types give the mark.


@dataclass(frozen=True)
class Habits:
    row_width: int
    amounts: dict[str, AmountHabit]  # By column.
    marks_elsewhere: set[str]  # The decimal marks of all columns that look like money, ours or not.
    common_words: dict[str, list[str]]  # By column.
    frames: dict[str, list[Frame]]  # By column. The longest come first, since ($5) also ends as (5) does.


def observe(
    header: Header, rows: list[list[str]], settings: TableSettings, number_positions: Collection[int] = ()
) -> Habits:
    """The habits that these rows show. `number_positions` are the columns that the file itself types as numbers."""
    amounts, frames = {}, {}
    for column in header.schema.of_type("amount"):
        position = header.positions.get(column.name)
        given = "." if position in number_positions else settings.decimal
        amounts[column.name] = _amount_habit(_texts(rows, position), given)
        frames[column.name] = _common_frames(_texts(rows, position))
    marks_elsewhere = set()
    if not all(habit.decimal_mark for habit in amounts.values()):
        money = [position for position, name in enumerate(header.names) if _MONEY_HEADER.search(name)]
        marks_elsewhere = {read_amount(text).evidence for position in money for text in _texts(rows, position)}
    common_words = {}
    for column in header.schema.of_type("status", "currency", "flag"):
        counts = Counter(text for text in _texts(rows, header.positions.get(column.name)) if text and text.isascii())
        common_words[column.name] = [word for word, _ in counts.most_common(_COMMON_WORDS)]
    marks = {mark for mark in marks_elsewhere if mark}
    return Habits(_row_width(header, rows), amounts, marks, common_words, frames)


def spill_positions(header: Header) -> list[int]:
    """Unused columns just after an amount, where the end of one that a stray separator split would go unseen."""
    names = [column.name for column in header.schema.of_type("amount")]
    amounts = [header.positions[name] for name in names if name in header.positions]
    return [at + 1 for at in amounts if at + 1 < len(header.names) and at + 1 not in header.positions.values()]


def _texts(rows: list[list[str]], position: int | None) -> list[str]:
    """A column's text cells. A workbook's numbers say nothing of how its text is written."""
    if position is None:
        return []
    return [row[position] for row in rows if position < len(row) and type(row[position]) is str]


def _amount_habit(texts: list[str], given_mark: str | None) -> AmountHabit:
    mark = given_mark or next(filter(None, (read_amount(text).evidence for text in texts)), None)
    other_mark = "," if mark == "." else "."
    is_grouped = mark and any(other_mark in text for text in texts)
    return AmountHabit(mark, other_mark if is_grouped else "", is_certain=bool(given_mark))


def _common_frames(texts: list[str]) -> list[Frame]:
    counts = Counter(filter(None, map(frame_of, texts)))
    common = [frame for frame, _ in counts.most_common(_COMMON_FRAMES)]
    return sorted(common, key=lambda frame: len(frame.before + frame.after), reverse=True)


def _row_width(header: Header, rows: list[list[str]]) -> int:
    """The header's width, give or take a trailing separator that all of the first rows agree on."""
    full, words = len(header.names), header_words(header.names)
    if all(len(cells) == full for cells in rows):
        return full
    widths = {len(cells) for cells in rows if any(cells[1:]) and header_words(cells) != words}
    is_alike = len(widths) == 1 and (max(widths) <= full or not spill_positions(header))
    return max(widths) if is_alike and len(words) <= max(widths) else full
