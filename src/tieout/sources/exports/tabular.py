"""Sources whose files are tables. They are read in all the forms of our own, and their columns are mapped in SQL."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from msgspec import structs

from tieout.engines.duck import Duck
from tieout.engines.sql import literals
from tieout.errors import InputError, Problem, shown
from tieout.model.period import Span
from tieout.reading.headers import fit, match_header
from tieout.reading.part import LINES_PER_FILE, Part, Reading, TableFile
from tieout.settings import SourceSettings, nearest
from tieout.sources.download_tables import load_downloads, open_download
from tieout.sources.exports.layout import Layout
from tieout.sources.exports.overlap import store_each_row_once
from tieout.sources.intake import KEPT_PREFIX, Intake
from tieout.sources.source import Claim, Source

Convert = Callable[[Intake, Sequence[Layout]], None]
"""Hands over one account's rows of the layouts that are there. Each is in the engine under its `table`."""


class TabularSource(Source):
    def __init__(
        self,
        name: str,
        layouts: Sequence[Layout],
        convert: Convert,
        name_at_the_bank: str | None,
        *,
        download_with_balances: str | None = None,
        download_with_payouts: str | None = None,
    ) -> None:
        self.download_with_balances, self.download_with_payouts = download_with_balances, download_with_payouts
        self._layouts, self._convert = {layout.title: layout for layout in layouts}, convert
        self.name, self.layouts, self.name_at_the_bank = name, list(self._layouts), name_at_the_bank

    def identify(self, file: TableFile, intake: Intake) -> Claim | None:
        settings = intake.settings_of(file)
        layouts = [layout for layout in self._layouts.values() if layout.is_called(settings.layout or layout.title)]
        part = intake.files.open_part(file, [layout.schema for layout in layouts], settings)
        line, names = part.header.line, part.header.names
        headers = {layout: match_header(line, names, layout.schema, settings) for layout in layouts}
        alike = [layout for layout, header in headers.items() if len(header.candidates) > len(header.missing)]
        alike.sort(key=lambda layout: fit(headers[layout]), reverse=True)
        rows = part.first_rows() if alike else []
        # Reading it will then say how to name each column that it lacks.
        its_own = layouts if settings.layout else [one for one in alike if one.has_its_marks(headers[one], rows)]
        if its_own:
            return Claim(file, its_own[0].title, len(headers[its_own[0]].candidates))
        if not alike:
            return None
        header = headers[alike[0]]
        lacks = header.missing_names or ("any column or id that only it has",)
        return Claim(file, alike[0].title, len(header.candidates), lacks)

    def extract(self, claims: Sequence[Claim], intake: Intake) -> list[Reading]:
        by_account = defaultdict(list)
        for claim in claims:
            self._check_column_names(claim.file, intake)
            by_account[intake.settings_of(claim.file).account or self.name].append(claim)
        intake.accounts[self.name] = list(by_account)
        readings = []
        for intake.account, its_claims in by_account.items():
            with _dropping_new_tables(intake.engine, but=KEPT_PREFIX):
                readings += self._read_account(its_claims, intake)
        return readings

    def _read_account(self, claims: Sequence[Claim], intake: Intake) -> list[Reading]:
        files = defaultdict(list)
        for claim in claims:
            files[claim.layout].append(claim.file)
        present = [layout for title, layout in self._layouts.items() if title in files]
        parts: dict[Layout, list[Part]] = {}
        for layout in present:
            as_read = layout.alone() if len(present) == 1 else layout
            parts[as_read] = _load(as_read, files[layout.title], sum(map(len, parts.values())), intake)
        if not intake.problems.count:
            for layout, its_parts in parts.items():
                _note_days(layout, intake)
                store_each_row_once(layout, len(its_parts), intake)
        if not intake.problems.count:
            self._convert(intake, present)
        return [part.reading for its_parts in parts.values() for part in its_parts]

    def _check_column_names(self, file: TableFile, intake: Intake) -> None:
        layouts = [layout.alone() for layout in self._layouts.values()]
        known = dict.fromkeys(column.name for layout in layouts for column in layout.columns)
        settings = intake.settings_of(file)
        for name in [*settings.columns, *settings.defaults]:
            if name not in known:
                found = f"its settings name the column {shown(name)}, which {self.name} does not have"
                raise InputError(Problem(file.name, found, nearest(name, known)))


def _load(layout: Layout, files: Sequence[TableFile], first_part: int, intake: Intake) -> list[Part]:
    """Make `layout.all_rows` of all its files, each under its own settings. `part` numbers them from `first_part`."""
    alike: dict[str, tuple[SourceSettings, list[Part]]] = {}
    for file in files:
        part, settings = _open(layout, file, intake)
        alike.setdefault(repr(settings), (settings, []))[1].append(part)
    queries: list[str] = []
    loaded: list[Part] = []
    with _dropping_new_tables(intake.engine, but=layout.all_rows):
        for settings, parts in alike.values():
            rows = _load_alike(layout, f"{layout.table}_{len(queries)}", parts, settings, intake)
            before = first_part + len(loaded)
            renumbered = f"part + {before} as part, row_order + {before * LINES_PER_FILE} as row_order"
            queries.append(f"select * replace ({renumbered}) from {rows}")
            loaded += parts
        if not intake.problems.count:
            intake.engine.create_table(layout.all_rows, " union all by name ".join(queries))
    return loaded


def _open(layout: Layout, file: TableFile, intake: Intake) -> tuple[Part, SourceSettings]:
    settings = intake.settings_of(file)
    part = open_download(file, layout.title, [layout.schema], settings, intake)
    if layout.is_day_first and not settings.date_order and layout.is_day_first(part.header, part.first_rows()):
        settings = structs.replace(settings, date_order="dmy")
    return part, settings


def _load_alike(layout: Layout, name: str, parts: list[Part], settings: SourceSettings, intake: Intake) -> str:
    """SQL after `from` for the rows of files that share their settings, with dates as ISO text and `has_<column>`."""
    load_downloads(f"{name}_dated", parts, settings, intake)
    has_columns = []
    for column in layout.columns:
        having = [part.number for part in parts if column.name in part.header.positions.keys() | settings.defaults]
        has_it = f"part in {literals(having)}" if 0 < len(having) < len(parts) else str(bool(having))
        has_columns.append(f"{has_it} as has_{column.name}")
    intake.engine.create_view(name, f"select *, {', '.join(has_columns)} from {name}_dated")
    if not intake.problems.count:
        intake.refuse(
            f"{name} where not regexp_full_match(cast(currency as varchar), '[A-Z]{{3,5}}')",
            "currency",
            lambda currency: (f"{shown(currency)} is not a currency", "Write its code, such as GBP."),
        )
    if layout.derive and not intake.problems.count:
        return f"({layout.derive(name, settings, intake)})"
    return name


def _note_days(layout: Layout, intake: Intake) -> None:
    if dates := [column.name for column in layout.schema.of_type("date")]:
        first = f"cast(left(least({', '.join(f'min({name})' for name in dates)}), 10) as date)"
        last = f"cast(left(greatest({', '.join(f'max({name})' for name in dates)}), 10) as date)"
        found = intake.engine.rows(f"select file, {first}, {last} from {layout.all_rows} group by file")
        intake.days_of_exports[intake.source] |= {file: Span(*ends) for file, *ends in found if all(ends)}


@contextmanager
def _dropping_new_tables(engine: Duck, *, but: str) -> Iterator[None]:
    """What rows have passed through is of no more use, and takes much memory. `but` starts the names that stay."""
    before = _tables_and_views(engine)
    yield
    if drops := [f"drop {relation}" for relation in _tables_and_views(engine) - before if f" {but}" not in relation]:
        engine.execute("; ".join(drops))


def _tables_and_views(engine: Duck) -> set[str]:
    tables = "select 'table ' || table_name as name from duckdb_tables()"
    views = "select 'view ' || view_name from duckdb_views() where not internal"
    return set(engine.one_row(f"select list(name) from ({tables} union all {views})")[0])
