"""Progress travels as log records: the command line draws a bar from them, and a library caller gets plain lines."""

import logging

log = logging.getLogger("tieout.progress")


def report(label: str, done: int, total: int) -> None:
    log.info("%s: %s of %s", label, f"{done:,}", f"{total:,}", extra={"progress": (label, done, total)})
