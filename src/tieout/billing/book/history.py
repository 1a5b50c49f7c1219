"""Each extract that differs from the one before is kept with its review, compressed, in `history/<time>-<digest>/`."""

import gzip
import re
import shutil
from datetime import datetime, timedelta

from tieout.publish import Publication

_VERSION = re.compile(r"\d{4}-\d\d-\d\dT\d{6}\.\d{3}Z-[0-9a-f]{12}")


class History:
    def __init__(self, publication: Publication, now: datetime, keep_days: int, digest: str) -> None:
        self._publication = publication
        self._folder = publication.folder / "history"
        self._draft_folder = publication.stage.with_name("history")
        versions = sorted(path for path in self._folder.glob("*") if _VERSION.fullmatch(path.name))
        self._new_version = ""
        if keep_days and versions and versions[-1].name.endswith(digest[:12]):
            versions.pop()  # It is still today's book, so it stays, however old.
        elif keep_days:
            self._new_version = f"{_time_in_name(now)}-{digest[:12]}"
        oldest_kept = _time_in_name(now - timedelta(days=keep_days))
        self._expired = [version for version in versions if version.name < oldest_kept]

    def prepare(self, name: str) -> None:
        """Compress a staged file before anything is published, so that a full disk stops the run in time."""
        if self._new_version:
            target = self._draft_folder / self._new_version / f"{name}.gz"
            target.parent.mkdir(parents=True, exist_ok=True)
            with (self._publication.stage / name).open("rb") as source, gzip.open(target, "wb", 1) as copy:
                shutil.copyfileobj(source, copy, 2**22)

    def commit(self) -> None:
        if self._new_version:
            self._folder.mkdir(exist_ok=True)
            self._draft_folder.rename(self._publication.stage / "history")
            self._publication.swap([f"history/{self._new_version}"])
        for version in self._expired:
            shutil.rmtree(version)


def _time_in_name(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H%M%S}.{moment.microsecond // 1000:03}Z"
