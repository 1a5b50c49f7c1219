"""Which files a close of a workspace would look at. With their digests, they say whether a draft is up to date."""

import hashlib
from pathlib import Path

from tieout.closing.files import CLOSES, JOB
from tieout.manifest import manifest_path, sha256
from tieout.sources.downloads import FOLDER, find_downloads

FILES_PRESENT = "files_present"
"""The detail of a close's manifest that has `digest_of_names`."""


def input_files(root: Path) -> list[Path]:
    """The downloads, with the documents among them, and the firm's own tables."""
    downloads = find_downloads(root / FOLDER, {})
    names = [*(file.name for file in downloads.files), *downloads.documents]
    tables = (path for path in root.glob("in/**/[!.~]*") if path.is_file())
    return sorted([*(root / FOLDER / name for name in names), *tables])


def signed_manifests(root: Path) -> list[Path]:
    return [path for folder in sorted(root.glob(f"{CLOSES}/[!.]*/")) if (path := manifest_path(folder, JOB)).is_file()]


def digest_of_names(root: Path) -> str:
    """It changes when a file comes or goes, or a signature does. A manifest has the digests of what was read."""
    names = [path.relative_to(root).as_posix() for path in input_files(root)]
    listing = "\n".join([*names, *map(sha256, signed_manifests(root))])
    return hashlib.sha256(listing.encode(errors="backslashreplace")).hexdigest()
