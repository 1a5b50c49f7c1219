"""What the last signed close took each download for, so that not every source need look at it again."""

from pathlib import Path

import msgspec

from tieout.closing.prior.predecessors import Predecessors
from tieout.sources.company import settings_on_record
from tieout.sources.downloads import FOLDER
from tieout.version import __version__
from tieout.workspace import Workspace


def layouts_as_signed(before: Predecessors, space: Workspace) -> dict[Path, str]:
    """Only where nothing has changed that could give another answer: the file, its name, the settings or tieout."""
    if not before:
        return {}
    last, settings = before.last, msgspec.json.decode(msgspec.json.encode(settings_on_record(space.settings)))
    if (last.manifest.product_version, last.manifest.settings) != (__version__, settings):
        return {}
    layouts = {}
    for reading in last.readings:
        kept, path = last.files_read.get(f"{FOLDER}/{reading.file}"), space.sources_dir / reading.file
        if kept and path.is_file() and space.inputs.digest_of(path) == kept.sha256:
            layouts[path] = reading.table
    return layouts
