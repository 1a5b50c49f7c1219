"""What is wrong or doubtful in the header that was found, and the setting that would mend it."""

from collections.abc import Iterator

from tieout.doubts import Doubt, doubt
from tieout.errors import InputError, Location, Problem, shown
from tieout.money import reporting_currency
from tieout.reading.headers import MAX_COLUMNS, plain_name
from tieout.reading.part import Part
from tieout.settings import TableSettings


def rival_columns(part: Part, settings: TableSettings, *, needs_dates: bool) -> Iterator[Doubt]:
    """Doubts where `amount` was taken though the file also has `chargeback_amount`, and the like."""
    file, header, table = part.reading.file, part.header, part.header.schema.name
    for column in header.schema.of_type("amount", "status", "date"):
        name, taken = column.name, header.name_of(column.name)
        if name not in header.candidates or name in settings.columns or (column.type == "date" and not needs_dates):
            continue
        closer = {plain_name(table[:-1] + name), plain_name("dispute" + name)} & set(
            map(plain_name, column.other_names.split())
        )
        for rival in header.names:
            if plain_name(rival) in closer and rival != taken:
                columns = settings.columns | {name: rival}
                found = f"{file}: {shown(taken)} was read, and not {shown(rival)}."
                advice = part.advice("columns", columns, ("columns", settings.columns | {name: taken}))
                text = f"{found} Say which is right. {advice}"
                yield doubt("rival_column", text, file=file, taken=taken, rival=rival, table=table, columns=columns)


def check_header(part: Part, settings: TableSettings, *, needs_dates: bool) -> None:
    """Refuse a header that lacks a column, or has two that could be the same one."""
    header, where = part.header, Location(part.reading.file, part.header.line)
    if len(header.names) > MAX_COLUMNS:
        raise InputError(Problem.at(where, f"more than {MAX_COLUMNS:,} columns", "Export only the columns needed."))
    problems = []
    names = ", ".join(shown(name) for name in header.names[:12] if name) or "nothing"
    for column in header.missing:
        wanted = settings.columns.get(column.name) or column.name
        columns = settings.columns | {column.name: "its name in the file"}
        remedy = f"Say what the file calls it. {part.advice('columns', columns)}"
        if column.type in ("currency", "status"):
            usual = reporting_currency().code if column.type == "currency" else header.schema.statuses[0]
            usual = "its code" if column == header.schema.key else usual  # A series of rates is never of that.
            advice = part.advice("columns", columns, ("defaults", settings.defaults | {column.name: usual}))
            remedy = f"Say what the file calls it, or give one {column.type} for all rows. {advice}"
        problems.append(Problem.at(where, f"no column {shown(wanted)} among {names}", remedy))
    for name, found in header.candidates.items():
        if len(found) > 1 and (name != "date" or needs_dates):
            rivals = [header.names[index] for index in found]
            remedy = part.advice("columns", settings.columns | {name: rivals[0]})
            remedy = remedy if len(set(rivals)) == len(rivals) else "Rename or remove one."
            problems.append(Problem.at(where, f"{' or '.join(map(shown, rivals))} could be {name}", remedy))
    if problems:
        raise InputError(*problems)
