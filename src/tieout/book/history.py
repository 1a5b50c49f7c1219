"""Each extract that differs from the one before is kept with its review, compressed, in `history/<time>-<digest>/`."""

import gzip
import re
import shutil
from datetime import datetime, timedelta

from tieout.publish import Publication

_ENTRY = re.compile(r"\d{4}-\d\d-\d\dT\d{6}\.\d{3}Z-[0-9a-f]{12}")


class History:
    def __init__(self, publication: Publication, now: datetime, keep_days: int, digest: str) -> None:
        self._publication = publication
        self._folder = publication.folder / "history"
        self._aside = publication.stage.with_name("history")
        entries = sorted(path for path in self._folder.glob("*") if _ENTRY.fullmatch(path.name))
        is_kept = keep_days and entries and entries[-1].name.endswith(digest[:12])
        self._name = f"{_stamp(now)}-{digest[:12]}" if keep_days and not is_kept else ""
        if is_kept:
            entries.pop()  # It is still today's book, however old.
        self._expired = [entry for entry in entries if entry.name < _stamp(now - timedelta(days=keep_days))]

    def prepare(self, name: str) -> None:
        """Compress a staged file before anything is published, so that a full disk stops the run in time."""
        if self._name:
            target = self._aside / self._name / f"{name}.gz"
            target.parent.mkdir(parents=True, exist_ok=True)
            with (self._publication.stage / name).open("rb") as source, gzip.open(target, "wb", 1) as copy:
                shutil.copyfileobj(source, copy, 2**22)

    def commit(self) -> None:
        if self._name:
            self._folder.mkdir(exist_ok=True)
            self._aside.rename(self._publication.stage / "history")
            self._publication.swap([f"history/{self._name}"])
        for entry in self._expired:
            shutil.rmtree(entry)


def _stamp(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H%M%S}.{moment.microsecond // 1000:03}Z"
