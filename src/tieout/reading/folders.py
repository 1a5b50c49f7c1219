"""A folder of inputs, wherever it is: all that finding files needs of it."""

from abc import ABC, abstractmethod
from pathlib import Path

from tieout.errors import InputError, Problem
from tieout.reading.forms import form_of
from tieout.reading.part import unreadable
from tieout.reading.workbook import list_sheets


class InputFolder(ABC):
    """Names are paths within the folder, with forward slashes."""

    location: str

    @abstractmethod
    def entries(self, name: str = "") -> dict[str, bool]:
        """What lies directly in it, or in its subfolder `name`: each one's own name, and whether it is a folder."""

    @abstractmethod
    def sheets(self, name: str) -> dict[str, bool]:
        """The sheets of a workbook: each one's name, and whether it is visible."""

    @abstractmethod
    def path(self, name: str) -> Path | None:
        """Where a file is on this machine, if it is."""

    def is_workbook(self, name: str) -> bool:
        path = self.path(name)
        return form_of(path).is_workbook if path else name.lower().endswith((".xlsx", ".xlsm", ".xls"))

    def check_link(self, name: str) -> None:
        """Refuse a link that leads nowhere, or to a folder that holds the link itself."""
        path = self.path(name)
        if not (path and path.is_symlink()):
            return
        remedy = "Remove the link, or point it at the table's own files."
        if not path.exists():
            raise InputError(Problem(name, "is a link that leads nowhere, or back to itself", remedy))
        folders_above = path.parents[: len(Path(name).parts)]
        if any(folder.resolve().is_relative_to(path.resolve()) for folder in folders_above):
            raise InputError(Problem(name, "is a link to a folder that holds it", remedy))


class LocalFolder(InputFolder):
    def __init__(self, path: Path) -> None:
        self._path, self.location = path, str(path)

    def entries(self, name: str = "") -> dict[str, bool]:
        try:
            return {entry.name: entry.is_dir() for entry in (self._path / name).iterdir()}
        except OSError as error:
            raise unreadable(name or self.location, error) from None

    def sheets(self, name: str) -> dict[str, bool]:
        return list_sheets(self._path / name, name)

    def path(self, name: str) -> Path:
        return self._path / name
