"""Withdrawing the latest signature."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from tieout.closing.files import CLOSES, JOB, WITHDRAWN
from tieout.closing.signatures.chain import signed_closes
from tieout.closing.signatures.register import Registered, read_register, signed_outputs, write_register
from tieout.errors import InputError, Problem, disk_errors, shown
from tieout.manifest import manifest_path, read_manifest, sha256_if_present
from tieout.publish import locked
from tieout.settings import OptionalPath, workspace_root


def withdraw(period: str, workspace: OptionalPath = None) -> Path:
    """Withdraw the latest signature, which must be that of `period`. Gives the folder to which its close was moved.

    That of a close which is lost can be withdrawn too, so that its period may be signed again.
    """
    root = workspace_root(workspace)
    with disk_errors():
        _latest(root, period)
        with locked(root / CLOSES):
            latest = _latest(root, period)
            aside = root / WITHDRAWN / f"{latest.period.name}-withdrawn-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z"
            aside.parent.mkdir(exist_ok=True)
            folders = [close.folder for close in signed_closes(root) if close.name == latest.period.name]
            if folders:
                folders[0].rename(aside)
            else:
                aside.mkdir()
        write_register(root, replace(latest, is_withdrawn=True))
        for folder, signed in signed_outputs(root).items():
            if signed.period == latest.period:
                _clear_outputs(folder, None if folders else aside)
    return aside


def _latest(root: Path, period: str) -> Registered:
    standing = [signature for signature in read_register(root) if not signature.is_withdrawn]
    if not standing:
        raise InputError(Problem(str(root / CLOSES), "holds no signed close", "There is nothing to withdraw."))
    latest = max(standing, key=lambda signature: signature.last_day)
    if period.strip().upper() != latest.period.name.upper():
        found = f"only the latest signature can be withdrawn, and that is of {latest.period.name}, not {shown(period)}"
        raise InputError(Problem("withdraw", found, "Withdraw them one by one, from the latest back."))
    return latest


def _clear_outputs(folder: Path, aside: Path | None) -> None:
    """The withdrawn close has them too, or else they go `aside`. One that a person has written in stays."""
    with locked(folder):
        manifest = manifest_path(folder, JOB)
        for name, digest in read_manifest(manifest).outputs.items():
            if sha256_if_present(folder / name) == digest:
                if aside:
                    shutil.copy2(folder / name, aside)
                (folder / name).unlink()
        manifest.unlink()
