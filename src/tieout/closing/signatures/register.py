"""The register of signatures. Each close names the one before it, and only this names the latest."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

import msgspec
from msgspec.structs import astuple

from tieout.closing.files import CLOSES, REGISTER, SUMMARY, WITHDRAWN
from tieout.closing.signatures.chain import Signature, is_signed, read_signature, signed_closes
from tieout.errors import InputError, Problem
from tieout.json_writer import write_json
from tieout.model.period import Period, Span
from tieout.publish import publishing

_FORMAT_VERSION = 1


class Registered(msgspec.Struct, frozen=True):
    first_day: date
    last_day: date
    signed_by: str
    signed_at: datetime
    edition: int = 1
    is_withdrawn: bool = False

    @property
    def period(self) -> Period:
        return Period(self.first_day, self.last_day)


class _SignedSummary(msgspec.Struct, rename={"first_day": "from", "last_day": "to"}):
    first_day: date
    last_day: date
    signed_by: str
    signed_at: datetime


class _Register(msgspec.Struct):
    format_version: int
    signatures: list[Registered]


def as_registered(signature: Signature, *, is_withdrawn: bool = False) -> Registered:
    days = signature.first_day, signature.last_day
    return Registered(*days, signature.signed_by, signature.signed_at, signature.edition, is_withdrawn)


def read_register(root: Path) -> list[Registered]:
    """Each signature that was ever made, oldest first. The closes and their outputs make good what the file lacks."""
    path = root / CLOSES / REGISTER
    try:
        listed = msgspec.json.decode(path.read_bytes(), type=_Register).signatures if path.exists() else []
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise InputError(Problem(str(path), f"is not a readable register ({error})", "Restore it.")) from None
    listed = [*signed_outputs(root).values(), *listed]
    withdrawn = [read_signature(folder) for folder in sorted(root.glob(f"{WITHDRAWN}/*/")) if is_signed(folder)]
    listed += [as_registered(signature, is_withdrawn=True) for signature in withdrawn]
    listed += [as_registered(close.signature) for close in signed_closes(root)]
    latest = {(signed.signed_at, signed.first_day): signed for signed in listed}
    return [latest[key] for key in sorted(latest)]


def signed_outputs(root: Path) -> dict[Path, Registered]:
    """The folders under out/ whose summary says that it is signed."""
    found = {}
    for path in [*root.glob(f"out/{SUMMARY}"), *root.glob(f"out/*/{SUMMARY}")]:
        with suppress(ValueError, RecursionError, msgspec.DecodeError):  # A draft's has nobody's name.
            found[path.parent] = Registered(*astuple(msgspec.json.decode(path.read_bytes(), type=_SignedSummary)))
    return found


def write_register(root: Path, *changed: Registered) -> None:
    """Bring the file up to date with the closes, and with `changed`."""
    with publishing(root / CLOSES, "register") as run:
        known = {(signed.signed_at, signed.first_day): signed for signed in (*read_register(root), *changed)}
        write_json(run.stage / REGISTER, _Register(_FORMAT_VERSION, list(known.values())))
        run.swap([REGISTER])


def lost_closes(root: Path) -> list[Registered]:
    """Those that were signed and never withdrawn, and are not there."""
    present = [as_registered(close.signature) for close in signed_closes(root)]
    return [signed for signed in read_register(root) if not signed.is_withdrawn and signed not in present]


def losses_in_words(root: Path) -> Iterator[str]:
    for lost in lost_closes(root):
        signed = f"signed by {lost.signed_by} on {lost.signed_at.date()}"
        yield f"{root / CLOSES / lost.period.name}: it was {signed}, and is gone."


def withdrawn_signatures(root: Path, period: Period) -> list[Registered]:
    """Those of any of the period's days."""
    known = read_register(root)
    return [signed for signed in known if signed.is_withdrawn and period.meets(Span(signed.first_day, signed.last_day))]
