"""The downloads that would be read today just as the last signed close read them."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from tieout.closing.signatures.chain import SignedClose
from tieout.sources.company import settings_on_record
from tieout.sources.downloads import FOLDER
from tieout.version import __version__
from tieout.workspace import Workspace


def reads_as_today(close: SignedClose, space: Workspace) -> bool:
    """Whether it was made by this release, with these settings."""
    settings = msgspec.json.decode(msgspec.json.encode(settings_on_record(space.settings)))
    return (close.manifest.product_version, close.manifest.settings) == (__version__, settings)


def downloads_as_signed(last: SignedClose, space: Workspace, names: Iterable[str]) -> set[str]:
    """Those for which nothing has changed that could give another answer: the file, the settings or tieout."""
    if not reads_as_today(last, space):
        return set()
    kept = {name: last.files_read.get(f"{FOLDER}/{name}") for name in names}
    return {name for name, file in kept.items() if file and _has_digest(space.sources_dir / name, file.sha256, space)}


def layouts_as_signed(last: SignedClose, space: Workspace) -> dict[Path, str]:
    """What it took each of them for, so that not every source need look at it again."""
    layouts = {reading.file: reading.table for reading in last.readings}
    return {space.sources_dir / name: layouts[name] for name in downloads_as_signed(last, space, layouts)}


def _has_digest(path: Path, digest: str, space: Workspace) -> bool:
    return path.is_file() and space.inputs.digest_of(path) == digest
