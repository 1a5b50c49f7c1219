"""A column that is both in a file and in its folder's name must say the same in both."""

from tieout.errors import Location, Problem, shown
from tieout.reading.cells import status_meanings, status_word
from tieout.reading.dates import read_date
from tieout.reading.schema import Column
from tieout.reading.serial_dates import serial_spelt_out
from tieout.reading.table import InputTable
from tieout.settings import TableSettings, setting_advice


def refuse_folder_clashes(table: InputTable, cells: str) -> None:
    """Report each file that says otherwise than its folder. `cells` names the table's typed cells."""
    folders = {file: columns for part in table.parts for file, columns in part.folders.items()}
    for column in table.schema.of_type("id", "text", "status", "currency", "flag", "date"):
        name, settings = column.name, table.settings
        if not any(name in columns.repeated for columns in folders.values()):
            continue
        query = f"select file, {name}, min(line) from {cells} group by file, {name} order by min(row_order)"
        for file, value, line in table.engine.rows(query):
            stated = folders[file].repeated.get(name)
            if stated and not _agree(column, value or "", stated.value or settings.defaults.get(name, ""), settings):
                own_name = folders[file].header.name_of(name)
                found = f"{shown(value)} contradicts the folder's {stated.column}={stated.value}"
                advice = setting_advice(table.schema.name, "columns", settings.columns | {name: own_name})
                remedy = f"Move the row, or let the file's own column decide. {advice}"
                table.problems.add([Problem.at(Location(file, line), found, remedy, own_name)])


def _agree(column: Column, in_file: str, in_folder: str, settings: TableSettings) -> bool:
    match column.type:
        case "status":
            return in_file == status_meanings(settings).get(status_word(in_folder), status_word(in_folder))
        case "currency" | "flag":
            return in_file.lower() == in_folder.lower()
        case "date":
            texts = serial_spelt_out(in_file), in_folder
            days = [{moment.date() for moment in read_date(text).values()} for text in texts]
            return in_file.lstrip("0") == in_folder.lstrip("0") or bool(days[0] & days[1])
    return in_file == in_folder
