"""A first tieout.toml, commented, from the files that are in a workspace. With none at all, empty tables."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tieout.engines.duck import UnreadableError, open_duck
from tieout.errors import InputError, Problem
from tieout.money import USD, reporting_currency, reporting_in
from tieout.outputs.text import printable
from tieout.reading.cells import status_word
from tieout.reading.folders import LocalFolder
from tieout.reading.local import LocalFiles
from tieout.reading.part import Part
from tieout.reading.schema import Column, Schema
from tieout.settings import FILE_NAME, TableSettings, as_toml
from tieout.sources import downloads
from tieout.sources.company import currency_named
from tieout.sources.file_names import is_hidden, is_table_file, suggested_table
from tieout.sources.tables.finder import find_table
from tieout.sources.tables.lookalikes import Lookalike, find_lookalikes, layouts_of
from tieout.sources.tables.proposals import Proposal, propose_columns
from tieout.sources.tables.schemas import FX_RATES, IMPORT_COLUMNS, TABLES, rate_title

_SEGMENTS = """
[segments]
# platinum = 500   # the net revenue from which a customer is platinum
# gold = 250
"""
_DOWNLOADS = """
# Downloads in sources/ are known by their content. To say more of some, name them by a pattern:
# [sources."savings*.csv"]
# account = "Savings"
"""


class Answers(NamedTuple):
    """What is known of the company. What is not is written as a comment."""

    name: str | None
    currency: str | None
    timezone: str | None


def write_starter(root: Path, answers: Answers, *, has_only_downloads: bool) -> list[Path]:
    path, folder, currency = root / FILE_NAME, root / "in", currency_named(answers.currency or USD.code, FILE_NAME)
    refuse_to_replace_settings(root)
    (root / downloads.FOLDER).mkdir(parents=True, exist_ok=True)
    written, sections = [], []
    if not (has_tables(root) or has_only_downloads or has_downloads(root)):
        written = _write_empty_tables(folder, currency.code)
    if has_tables(root):
        with reporting_in(currency), open_duck() as engine:
            for schema in TABLES:
                lines = map(printable, _section(LocalFiles(engine), LocalFolder(folder), schema))
                sections.append("\n".join([f"\n[{schema.name}]", *lines, ""]))
    text = "".join([_top(answers), _DOWNLOADS, *sections, _SEGMENTS])
    path.write_text(text, encoding="utf-8", errors="replace", newline="\n")
    return [*written, path]


def refuse_to_replace_settings(root: Path) -> None:
    if (path := root / FILE_NAME).exists():
        raise InputError(Problem(str(path), "exists already", "Edit it, or move it away to start again."))


def has_tables(root: Path) -> bool:
    return any(is_table_file(path.name) or suggested_table(path.name) for path in (root / "in").rglob("*"))


def has_downloads(root: Path) -> bool:
    return any(path.is_file() and not is_hidden(path.name) for path in (root / downloads.FOLDER).rglob("*"))


def _top(answers: Answers) -> str:
    def line(key: str, given: str | None, example: str, meaning: str) -> str:
        value = as_toml((given or example).encode(errors="replace").decode())
        return f"{'' if given else '# '}{key} = {value}   # {meaning}"

    lines = [
        "# Settings for tieout. A line that starts with # is not in force. `tieout check` shows how each file is read.",
        "",
        line("timezone", answers.timezone, "Europe/London", "the zone whose midnight ends a day, and so a month"),
        "",
        "[company]",
        line("name", answers.name, "Your company", "on every page"),
        line("currency", answers.currency, USD.code, "the one to report in"),
    ]
    return "\n".join([*lines, ""])


def _write_empty_tables(folder: Path, currency: str) -> list[Path]:
    folder.mkdir(exist_ok=True)
    headers = {FX_RATES.name: ["currency", rate_title(currency)]}
    written = []
    for schema in TABLES:
        usual = [column for column in schema.columns if column not in IMPORT_COLUMNS]
        names = headers.get(schema.name) or [column.name for column in usual if column.type not in ("date", "flag")]
        written.append(table := folder / f"{schema.name}.csv")
        table.write_text(",".join(names) + "\n", encoding="utf-8", newline="\n")
    return written


def _section(local: LocalFiles, folder: LocalFolder, schema: Schema) -> Iterator[str]:
    settings, files = TableSettings(), []
    with suppress(InputError):
        files = find_table(folder, schema.name, settings).files
    if not files:
        lookalikes = find_lookalikes(folder, schema.name, settings)
        chosen = _only_likely(lookalikes)
        if others := [lookalike.file.label for lookalike in lookalikes if lookalike is not chosen]:
            yield f"# {'Not read, though alike' if chosen else 'TO DO: choose among'}: {', '.join(others)}"
        if not chosen:
            if not others:
                yield "# No file was found for this table."
            yield f"# file = {as_toml(f'{schema.name}*.csv')}   # a name or a pattern in the input folder"
            yield "# absent = true   # only if there really are none"
            return
        settings = TableSettings(file=chosen.file.name, sheet=chosen.file.sheet)
        yield f"file = {as_toml(settings.file)}"
        if settings.sheet:
            yield f"sheet = {as_toml(settings.sheet)}"
    try:
        first, *_ = files or find_table(folder, schema.name, settings).files
        yield from _advice(local.open_part(first, layouts_of(schema.name), settings))
    except (InputError, UnreadableError) as error:
        yield f"# {error}"


def _only_likely(lookalikes: list[Lookalike]) -> Lookalike | None:
    """The lookalike that is named like the table, and not such as `order_items.csv`, with few of its columns."""
    named = [lookalike for lookalike in lookalikes if lookalike.has_like_name and not lookalike.is_hidden]
    if len(named) > 1:
        named = [file for file in named if not file.header or len(file.header.missing) < len(file.header.candidates)]
    return named[0] if len(named) == 1 and named[0].is_readable else None


def _advice(part: Part) -> Iterator[str]:
    """Comments on how to read a table. What would change a figure is only suggested: a person takes the # away."""
    schema = part.header.schema
    yield f"# {part.reading.file} has: {', '.join(filter(None, part.header.names))}"
    if part.reading.encoding == "Windows-1252":
        yield '# encoding = "windows-1250"   # or another, if accents come out wrong: it was taken for Windows-1252'
    yield from _column_advice(schema, propose_columns(part))
    common_words = part.habits.common_words
    words = {status_word(word) for column in schema.of_type("status") for word in common_words[column.name]}
    if strange := sorted(words - {*schema.statuses, "", "canceled"})[:20]:
        yield f"# TO DO: unfamiliar statuses. Keep only those that mean {schema.statuses[0]}."
        yield f"# statuses = {as_toml({schema.statuses[0]: strange})}"
    if schema.of_type("amount"):
        yield "# minor_units = true   # if amounts are in cents"
        yield '# decimal = ","   # if 1.000 is a thousand'


def _column_advice(schema: Schema, proposals: dict[Column, Proposal]) -> Iterator[str]:
    columns, defaults = {}, {}
    for column, (choice, possible) in proposals.items():
        lacking = f"# TO DO: no column is named {column.name}."
        if choice:
            columns[column.name] = choice
            yield f"{lacking} Check that {choice} is it."
        elif column.type in ("currency", "status") and column != schema.key:
            defaults[column.name] = reporting_currency().code if column.type == "currency" else schema.statuses[0]
            yield f"{lacking} Name one under `columns`, or give the {column.type} of all rows under `defaults`."
        elif possible:
            yield f"{lacking} Choose it under `columns`. Going by values it could be: {', '.join(possible)}"
        else:
            reason = "differs from row to row" if column == schema.key else "has such values"
            yield f"{lacking} No other {reason}, so add it to the file."
    if proposals:
        yield f'# columns = {as_toml(columns) if columns else "{}"}   # our_name = "the file\'s name"'
    if defaults:
        yield f"# defaults = {as_toml(defaults)}   # an example: correct it to what is true of every row"
