"""Setting up a workspace."""

from difflib import get_close_matches
from pathlib import Path
from zoneinfo import available_timezones

from tieout.engines.duck import open_duck
from tieout.errors import InputError, Problem, disk_errors, shown
from tieout.publish import refuse_if_closed
from tieout.settings import OptionalPath, load_settings, workspace_root
from tieout.sources.company import company_currency, currency_named
from tieout.sources.downloads import FOLDER, find_downloads
from tieout.sources.intake import Intake
from tieout.sources.registry import OTHER_SOURCES, SALES_SOURCES, read_downloads
from tieout.sources.tables.starter import Answers, write_starter

_CONTINENTS = ("Africa/", "America/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Indian/", "Pacific/")


def init(
    workspace: OptionalPath = None,
    *,
    company: str | None = None,
    currency: str | None = None,
    timezone: str | None = None,
    downloads: bool = False,
) -> list[Path]:
    """Make the folder `sources`, and a commented tieout.toml for the files in `workspace`/in. Gives the files written.

    With no files in either folder it writes empty tables too, unless `downloads` says that there will be no tables.
    """
    root = workspace_root(workspace)
    code = None if currency is None else currency_named(currency, "--currency").code
    zone = None if timezone is None else zone_named(timezone)
    with disk_errors():
        refuse_if_closed(root)
        return write_starter(root, Answers(company, code, zone), has_only_downloads=downloads)


def open_questions(workspace: OptionalPath = None) -> list[Problem]:
    """What `check` and `close` would ask about the downloads. Their other problems are left to those."""
    root = workspace_root(workspace)
    with disk_errors(), open_duck() as engine:
        settings, _ = load_settings(root)
        downloads = find_downloads(root / FOLDER, settings.sources)
        intake = Intake(engine, downloads.settings, company_currency(settings), settings.timezone)
        intake.shapes = settings.bank_tables
        try:
            read_downloads(downloads.files, intake, [*SALES_SOURCES, *OTHER_SOURCES])
        except InputError as error:
            return [problem for problem in error.problems if problem.choices]
    return []


def zone_named(name: str) -> str:
    """A time zone's own name, from that name or its city in any letter case."""
    zones = sorted(available_timezones() - {"localtime", "Factory"})
    known = {zone.rpartition("/")[2].lower(): zone for zone in zones if zone.startswith(_CONTINENTS)}
    known |= {zone.lower(): zone for zone in zones}
    wanted = name.strip().lower().replace(" ", "_")
    if wanted not in known:
        close = get_close_matches(wanted, known, n=1, cutoff=0.8)
        remedy = f"Did you mean {known[close[0]]}?" if close else "Give a name such as Europe/London."
        raise InputError(Problem("--timezone", f"{shown(name)} is not a time zone", remedy))
    return known[wanted]
