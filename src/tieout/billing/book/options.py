"""What a run was asked to do, and the checks on it."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from tieout.billing.placemint.session import Credentials
from tieout.errors import InputError, Problem


@dataclass(frozen=True)
class Options:
    folder: Path
    base_url: str = field(repr=False)
    client_id: str
    client_secret: str = field(repr=False)
    snapshot: Path | None = None
    config: str | Path | None = None
    resume: bool = False
    incremental: bool = False
    allow_empty: bool = False
    xlsx: bool = False
    deadline: float = 4 * 3600
    max_rate: float | None = None

    def check(self) -> Credentials:
        given = {"VENDOR_BASE_URL": self.base_url, "PM_CLIENT_ID": self.client_id}
        given["PM_CLIENT_SECRET"] = self.client_secret
        remedy = "Set it in the environment; tieout sandbox gives values to try."
        problems = [Problem(name, "is not set", remedy) for name, value in given.items() if not value.strip()]
        problems += [
            Problem(name, "has a line break or another unprintable character in it", "Set it again without.")
            for name, value in given.items()
            if value.strip() and not value.isprintable()
        ]
        for flag, number in ("--deadline", self.deadline), ("--max-rate", self.max_rate):
            if number is not None and not 0 < number < math.inf:
                problems.append(Problem(flag, f"is {number}", "Give a number above 0."))
        if problems:
            raise InputError(*problems)
        return Credentials(self.base_url, self.client_id, self.client_secret)
