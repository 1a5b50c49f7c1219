"""A workspace: where its tables, settings and outputs are, and which of its files a run read."""

import logging
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from tieout.errors import InputError, Problem, shown
from tieout.input_log import InputLog
from tieout.manifest import real_path, relative
from tieout.model.decisions import DECISIONS_FILE
from tieout.reading.folders import LocalFolder
from tieout.reading.part import Part, TableFile
from tieout.reading.schema import Schema
from tieout.settings import Config, OptionalPath, TableSettings, load_settings, workspace_root
from tieout.sources import downloads
from tieout.sources.file_names import is_named, is_table_file
from tieout.sources.tables import imported
from tieout.sources.tables.imported import ImportRecord, read_import_record
from tieout.sources.tables.source import OpenParts

log = logging.getLogger(__name__)


class Workspace:
    def __init__(
        self,
        root: OptionalPath,
        input_dir: OptionalPath,
        output_dir: OptionalPath,
        config: Config,
        *,
        needs_tables: bool = True,
    ) -> None:
        self.root = workspace_root(root)
        self.sources_dir = self.root / downloads.FOLDER
        self.location = str(input_dir or self.root / "in")
        self.input_dir = None if "://" in self.location else Path(self.location)  # None: only Spark can reach it.
        self.output_dir = Path(output_dir or self.root / "out")
        self.decisions_path = self.root / DECISIONS_FILE
        self.decisions_to_read = self.decisions_path  # Or a copy with more rows, which are being tried.
        self.await_decisions: Callable[[], Path] | None = None  # Gives such a copy, once the files have been read.
        self.inputs = InputLog()
        self.settings, self.settings_path = load_settings(self.root, config)
        if self.settings_path:
            self.inputs.note(self.settings_path)
        if needs_tables:
            self.require_tables()

    @classmethod
    def at(cls, root: OptionalPath, output_dir: OptionalPath = None) -> "Workspace":
        """One with its own settings, and with or without tables."""
        return cls(root, None, output_dir, None, needs_tables=False)

    def require_tables(self) -> None:
        log.info("Tables: %s", self.location)
        if self.input_dir and not self.input_dir.is_dir():
            here = self.root.glob("*")
            remedy = f"Put the tables there, or name their folder with --in. `tieout init {self.root}` makes a start."
            if any(is_table_file(path.name) and is_named(path.name, "payments") for path in here):
                remedy = f"The tables seem to be in {self.root} itself: add --in {self.root}"
            elif self.sources_dir.is_dir():
                remedy += f" For the downloads in {self.sources_dir}, run tieout close."
            raise InputError(Problem(self.location, "no such folder", remedy))

    @property
    def has_tables(self) -> bool:
        return not self.input_dir or self.input_dir.is_dir()

    def refuse_output_among_downloads(self) -> None:
        if real_path(self.output_dir).is_relative_to(real_path(self.sources_dir)):
            found = "is among the downloads, and would be read next time"
            raise InputError(Problem("--out", found, "Name another folder."))

    def check_output_dir(self) -> None:
        log.info("Outputs: %s", self.output_dir)
        if re.match(r"\w{2,}:/", self.output_dir.as_posix()):
            raise InputError(Problem("--out", "is not a folder on this machine", "Name a local or mounted folder."))
        if self.input_dir and real_path(self.input_dir) == real_path(self.output_dir):
            raise InputError(Problem("--out", "is the folder of the inputs", "Name another folder."))

    def local_folder(self) -> LocalFolder:
        if not self.input_dir:
            raise InputError(Problem("--in", f"{shown(self.location)} is not a local folder", "Use --engine spark."))
        return LocalFolder(self.input_dir)

    def noting_inputs(self, open_parts: OpenParts) -> OpenParts:
        """The same way to open files, which first notes each as an input."""

        def open_noted(files: Sequence[TableFile], schemas: Sequence[Schema], settings: TableSettings) -> list[Part]:
            for file in files:
                if file.path:
                    self.inputs.note(file.path)
            return open_parts(files, schemas, settings)

        return open_noted

    def import_record(self) -> ImportRecord | None:
        """What the import that made the tables says of them, if one did."""
        if not (self.input_dir and (self.input_dir / imported.MANIFEST).exists()):
            return None
        self.inputs.note(self.input_dir / imported.MANIFEST)
        return read_import_record(self.input_dir)

    def input_details(self) -> dict[str, object]:
        return {"input_dir": relative(self.input_dir, self.output_dir) if self.input_dir else None}
