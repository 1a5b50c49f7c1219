"""The number that each placement was given, and the invoices that it was seen to have.

A file that is imported twice then clashes in the package. Both are kept in the workspace, since its outputs may be
cleared, and each run leaves a copy among the outputs.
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
FORMAT_VERSION = 2


class GivenNumber(Struct, frozen=True, gc=False):
    placement_id: str
    number: str
    date: date


class SeenInvoice(Struct, frozen=True, gc=False):
    placement_id: str
    number: str
    stands: bool  # Not once it is seen voided, or linked elsewhere.


class _Versioned(Struct):
    format_version: int


class _Store(_Versioned):
    numbers: list[GivenNumber]  # Only ever added to. A placement's last one stands.
    invoiced: list[SeenInvoice] = []  # Likewise, for each placement and number. Format 1 has none.

    def goes_on_from(self, other: "_Store") -> bool:
        starts_alike = self.numbers[: len(other.numbers)], self.invoiced[: len(other.invoiced)]
        return starts_alike == (other.numbers, other.invoiced) != (self.numbers, self.invoiced)


_EMPTY = _Store(FORMAT_VERSION, [])


class GivenNumbers:
    """The numbers that drafts were given. Use it while the workspace's lock is held."""

    def __init__(self, workspace: Path, output_dir: Path) -> None:
        self.path, self.warnings = workspace / STORE, []
        copy, copied = output_dir / COPY, _EMPTY
        self._stored = kept = _read(self.path, f"Restore it, or remove it so that its copy {copy} takes its place.")
        try:
            copied = _read(copy, f"Restore it or {self.path}, or export the invoices afresh and remove it.")
        except InputError:
            if kept == _EMPTY:
                raise
        if copied.goes_on_from(kept):
            kept = copied
            self.warnings.append(f"{self.path} was missing or old, and is restored from {copy}.")
        elif kept == _EMPTY and _had_numbers(output_dir):
            self.warnings.append(
                f"{self.path} is lost, so placements may get other numbers than before. Import these drafts only if "
                "the export in sources/ has every invoice, and every draft that was imported earlier."
            )
        self.all, self.seen = list(kept.numbers), list(kept.invoiced)
        self.by_placement = {given.placement_id: given for given in self.all}

    def give(self, given: GivenNumber) -> None:
        self.all.append(given)
        self.by_placement[given.placement_id] = given

    def standing(self) -> set[tuple[str, str]]:
        """Each placement with the number of each invoice that was last seen to be for it."""
        latest = {(seen.placement_id, seen.number): seen.stands for seen in self.seen}
        return {pair for pair, stands in latest.items() if stands}

    def keep(self) -> None:
        if (self.all, self.seen) != (self._stored.numbers, self._stored.invoiced):
            with staged(self.path.parent, JOB) as publication:
                self.write(publication.stage / STORE)
                publication.swap([STORE])

    def write(self, path: Path) -> None:
        write_json(path, _Store(FORMAT_VERSION, self.all, self.seen))


def _read(path: Path, remedy: str) -> _Store:
    if not path.exists():
        return _EMPTY
    try:
        text = decode_text(path.read_bytes())
        version = msgspec.json.decode(text, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise InputError(Problem(str(path), f"has format {version}", "Upgrade tieout to open it."))
        return msgspec.structs.replace(msgspec.json.decode(text, type=_Store), format_version=FORMAT_VERSION)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(Problem(str(path), f"is not a list of invoice numbers ({error})", remedy)) from None


def _had_numbers(output_dir: Path) -> bool:
    with suppress(InputError):
        return COPY in read_manifest(manifest_path(output_dir, JOB)).outputs
    return False
