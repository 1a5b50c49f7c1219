"""The extract as one function."""

import os
from pathlib import Path

from tieout.billing.book.job import ExtractResult, run
from tieout.billing.book.options import Options
from tieout.billing.placemint.clock import Clock

__all__ = ["ExtractResult", "extract"]


def extract(
    output_dir: str | Path | None = None,
    *,
    base_url: str | None = None,
    client_id: str | None = None,
    client_secret: str | None = None,
    snapshot: str | Path | None = None,
    config: str | Path | None = None,
    resume: bool = False,
    incremental: bool = False,
    allow_empty: bool = False,
    xlsx: bool = False,
    deadline: float = Options.deadline,
    max_rate: float | None = None,
) -> ExtractResult:
    """Read the whole book from Placemint, and publish book_extract.json with its review.

    `output_dir`, `base_url`, `client_id`, `client_secret` and `snapshot` default to the variables OUTPUT_DIR (or else
    ./output), VENDOR_BASE_URL, PM_CLIENT_ID, PM_CLIENT_SECRET and ACCOUNT_BOOK_FILE. The rest are the command's flags,
    with `deadline` in seconds and `max_rate` in requests a second.

    Raises InputError for wrong settings or credentials, and RunError if the book cannot be read whole or written.
    Either way, the earlier extract is untouched.
    """
    snapshot = _given(snapshot, "ACCOUNT_BOOK_FILE")
    options = Options(
        folder=Path(_given(output_dir, "OUTPUT_DIR") or "output"),
        base_url=_given(base_url, "VENDOR_BASE_URL"),
        client_id=_given(client_id, "PM_CLIENT_ID"),
        client_secret=_given(client_secret, "PM_CLIENT_SECRET"),
        snapshot=Path(snapshot) if snapshot else None,
        config=config,
        resume=resume,
        incremental=incremental,
        allow_empty=allow_empty,
        xlsx=xlsx,
        deadline=deadline,
        max_rate=max_rate,
    )
    return run(options, Clock())


def _given(value: str | Path | None, variable: str) -> str:
    return os.environ.get(variable, "") if value is None else str(value)
