"""A folder of inputs, wherever it is: all that finding files needs of it."""

from abc import ABC, abstractmethod
from pathlib import Path

from tieout.reading.workbook import sheet_names


class InputFolder(ABC):
    """Names are paths within the folder, with forward slashes."""

    location: str

    @abstractmethod
    def entries(self, name: str = "") -> dict[str, bool]:
        """What lies directly in it, or in its subfolder `name`: each one's own name, and whether it is a folder."""

    @abstractmethod
    def sheets(self, name: str) -> list[str]:
        """The sheets of a workbook."""

    @abstractmethod
    def path(self, name: str) -> Path | None:
        """Where a file is on this machine, if it is."""


class LocalFolder(InputFolder):
    def __init__(self, path: Path) -> None:
        self._path, self.location = path, str(path)

    def entries(self, name: str = "") -> dict[str, bool]:
        return {entry.name: entry.is_dir() for entry in (self._path / name).iterdir()}

    def sheets(self, name: str) -> list[str]:
        return sheet_names(self._path / name, name)

    def path(self, name: str) -> Path:
        return self._path / name
