"""A first tieout.toml, commented, from the files that are in a workspace. With none, empty tables to fill."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from tieout.engines.duck import open_duck
from tieout.errors import InputError, Problem
from tieout.reading.cells import status_word
from tieout.reading.folders import LocalFolder
from tieout.reading.headers import plain_name
from tieout.reading.local import LocalFiles
from tieout.reading.part import Part, TableFile
from tieout.reading.schema import Schema
from tieout.reports.text import printable
from tieout.settings import FILE_NAME, TableSettings, as_toml
from tieout.sources.file_names import in_name_order, is_table_file
from tieout.sources.finder import find_table
from tieout.sources.schemas import ECB_RATES, FX_RATES, TABLES

_TOP = """\
# Settings for tieout. A line that starts with # is not in force. `tieout check` shows how each file is read.

# timezone = "Europe/London"   # the zone in which a timestamp with an offset falls on a day
"""
_BOTTOM = """
[segments]
# platinum = 500   # net revenue in USD from which a customer is platinum
# gold = 250
"""


def write_starter(root: Path) -> list[Path]:
    path, folder = root / FILE_NAME, root / "in"
    if path.exists():
        raise InputError(Problem(str(path), "exists already", "Edit it, or move it away to start again."))
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    if not any(is_table_file(each.name) for each in folder.rglob("*")):
        for schema in TABLES:
            names = [column.name for column in schema.columns if column.type not in ("date", "flag")]
            written.append(table := folder / f"{schema.name}.csv")
            table.write_text(",".join(names) + "\n", encoding="utf-8", newline="\n")
    with open_duck() as engine:
        sections = [
            "\n".join([f"\n[{each.name}]", *map(printable, _section(LocalFiles(engine), folder, each)), ""])
            for each in TABLES
        ]
    path.write_text("".join([_TOP, *sections, _BOTTOM]), encoding="utf-8", errors="replace", newline="\n")
    return [*written, path]


def _section(local: LocalFiles, folder: Path, schema: Schema) -> Iterator[str]:
    settings, files = TableSettings(), []
    with suppress(InputError):
        files = find_table(LocalFolder(folder), schema.name, settings).files
    if not files:
        stem = plain_name(schema.name).removeprefix("fx").removesuffix("s")
        names = in_name_order(
            each.name for each in folder.iterdir() if is_table_file(each.name) and stem in plain_name(each.name)
        )
        if len(names) != 1:
            yield f"# Choose among: {', '.join(names)}" if names else "# No file was found for this table."
            yield f"# file = {as_toml(f'*{stem}*.csv')}   # a name or a pattern in the input folder"
            yield "# absent = true   # only if there really are none"
            return
        yield f"file = {as_toml(names[0])}"
        files = [TableFile(names[0], folder / names[0])]
    try:
        part = local.open_part(files[0], [schema, ECB_RATES] if schema == FX_RATES else [schema], settings)
    except InputError as error:
        yield f"# {error}"
        return
    yield from _advice(part)


def _advice(part: Part) -> Iterator[str]:
    """What would change a figure is only suggested: a person must take the # away."""
    header, schema = part.header, part.header.schema
    yield f"# {part.reading.file} has: {', '.join(filter(None, header.names))}"
    spare = [name for at, name in enumerate(header.names) if name and at not in header.positions.values()]
    guesses = {each.name: [*get_close_matches(each.name, spare, 1, 0.5), *spare, "?"][0] for each in header.missing}
    defaults = {
        column.name: "USD" if column.type == "currency" else schema.statuses[0]
        for column in header.missing
        if column.type in ("currency", "status")
    }
    if guesses:
        yield f"# TO DO: no column was found for {', '.join(guesses)}."
    if columns := {name: guess for name, guess in guesses.items() if name not in defaults}:
        yield f"# columns = {as_toml(columns)}   # our name = the file's"
    if defaults:
        yield f"# defaults = {as_toml(defaults)}   # for a column that is missing or blank"
    words = {status_word(word) for column in schema.of_type("status") for word in part.habits.common_words[column.name]}
    if strange := sorted(words - {*schema.statuses, "", "canceled"})[:20]:
        yield f"# TO DO: unfamiliar statuses. Keep those that mean {schema.statuses[0]}."
        yield f"# statuses = {as_toml({schema.statuses[0]: strange})}"
    if schema.of_type("amount"):
        yield "# minor_units = true   # if amounts are in cents"
        yield '# decimal = ","   # if 1.000 is a thousand'
