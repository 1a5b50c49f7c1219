"""The number that each placement was given. A file that is imported twice then clashes in the package.

They are kept in the workspace, since its outputs may be cleared, and each run leaves a copy among the outputs.
"""

from contextlib import suppress
from datetime import date
from pathlib import Path

import msgspec
from msgspec import Struct

from tieout.encoding import decode_text
from tieout.errors import InputError, Problem
from tieout.json_writer import write_json
from tieout.manifest import manifest_path, read_manifest
from tieout.publish import staged

JOB = "bill"
STORE, COPY = "invoice_numbers.json", "bill_numbers.json"
FORMAT_VERSION = 1


class Given(Struct, frozen=True, gc=False):
    placement_id: str
    number: str
    date: date


class _Versioned(Struct):
    format_version: int


class _Store(_Versioned):
    numbers: list[Given]  # Only ever added to. A placement's last one stands.


class GivenNumbers:
    """Use it while the workspace's lock is held."""

    def __init__(self, workspace: Path, output_dir: Path) -> None:
        self.path, self.warnings = workspace / STORE, []
        copy, copied = output_dir / COPY, []
        self._stored = self.all = _read(self.path, f"Restore it, or remove it so that its copy {copy} takes its place.")
        try:
            copied = _read(copy, f"Restore it or {self.path}, or export the invoices afresh and remove it.")
        except InputError:
            if not self._stored:
                raise
        if len(copied) > len(self.all) and copied[: len(self.all)] == self.all:
            self.all = copied
            self.warnings.append(f"{self.path} was missing or old, and is restored from {copy}.")
        elif not self.all and _had_numbers(output_dir):
            self.warnings.append(
                f"{self.path} is lost, so placements may get other numbers than before. Import these drafts only if "
                "the export in sources/ has every draft that was imported earlier."
            )
        self.all = list(self.all)
        self.by_placement = {each.placement_id: each for each in self.all}

    def give(self, given: Given) -> None:
        self.all.append(given)
        self.by_placement[given.placement_id] = given

    def keep(self) -> None:
        if self.all != self._stored:
            with staged(self.path.parent, JOB) as publication:
                self.write(publication.stage / STORE)
                publication.swap([STORE])

    def write(self, path: Path) -> None:
        write_json(path, _Store(FORMAT_VERSION, self.all))


def _read(path: Path, remedy: str) -> list[Given]:
    if not path.exists():
        return []
    try:
        text = decode_text(path.read_bytes())
        version = msgspec.json.decode(text, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise InputError(Problem(str(path), f"has format {version}", "Upgrade tieout to open it."))
        return msgspec.json.decode(text, type=_Store).numbers
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(Problem(str(path), f"is not a list of invoice numbers ({error})", remedy)) from None


def _had_numbers(output_dir: Path) -> bool:
    with suppress(InputError):
        return COPY in read_manifest(manifest_path(output_dir, JOB)).outputs
    return False
