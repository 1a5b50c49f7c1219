"""A zip of several files, as PayPal makes of a long download, stands for those files."""

from collections.abc import Sequence

from tieout.reading.part import TableFile
from tieout.reading.unpack import unpack_several
from tieout.sources.intake import Intake


def with_archives_opened(files: Sequence[TableFile], intake: Intake) -> list[TableFile]:
    """The files, with each such zip replaced by its own: `Download.zip/Download-1.CSV` has the zip's settings."""
    opened = []
    for file in files:
        with intake.problems.collecting():
            members = unpack_several(file.path, file.name, intake.engine.scratch_file) if file.path else {}
            for name, path in members.items():
                member = TableFile(f"{file.name}/{name}", path, file.sheet, settings_under=file.section())
                intake.share_settings(file, member)
                opened.append(member)
            opened += [] if members else [file]
    return opened
