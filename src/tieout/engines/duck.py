"""The DuckDB engine: in memory, spilling to a private folder that is removed however the run ends."""

import glob
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from copy import copy
from itertools import chain, count
from pathlib import Path

import duckdb
import msgspec

from tieout.currencies import DECIMALS
from tieout.engines import Engine, Row, Words
from tieout.engines.sql import Value, casts, declared, literal, literals
from tieout.errors import InputError, Problem, RunError, disk_errors, shown
from tieout.scratch import scratch_folder

FEW_ROWS = 50_000
_MIB = 2**20
_FEW_BYTES = 48 * _MIB  # Some 120,000 rows of a processor, which DuckDB gives to a single thread, and their movements.
# Each join is written with its smaller side on the right, and DuckDB's estimates often swap it wrongly.
_NEVER_OPTIMIZED = "join_order,build_side_probe_side"
_OPTIMIZED_FOR_MANY_ROWS = "statistics_propagation,common_subplan,projection_pullup"
_VERY_FEW_BYTES = _MIB // 2
# With so few rows, these take longer than they save.
_OPTIMIZED_FOR_MORE_ROWS = (
    "expression_rewriter,common_subexpressions,common_aggregate,cte_filter_pusher,column_lifetime,join_filter_pushdown,"
    "duplicate_groups,outer_join_simplification,join_elimination,reorder_filter,in_clause"
)
_OF_EACH_CONNECTION = "set enable_progress_bar = false; set timezone = 'UTC'"
_LEAST_MEMORY = 500 * 10**6
_PARQUET_OPTIONS = (
    "format parquet, parquet_version v2, dictionary_size_limit 1000, write_bloom_filter false, row_group_size 61440"
)

# Rounding a 128-bit product is slow, so usual amounts stay within 64 bits: the rate is split at its sixth decimal.
# Digits of the product past the tenth are cut off, which cannot change how it rounds.
_ROUNDED_PRODUCT = """
create macro rounded_product(amount, rate, places) as
case
    when abs(amount) < 1000000 and rate < 9 then round(
        cast(amount * trunc(rate, 6) as decimal(17, 10))
        + cast(trunc(amount * (rate % 0.000001), 10) as decimal(17, 10)),
        places
    )
    else round(amount * cast(rate as decimal(19, 12)), places)
end
"""
# Where nearly all values differ, sorting them takes half the time of grouping them, and less memory.
_REPEATED_FINGERPRINTS = """
create macro repeated_fingerprints(relation) as table
select fingerprint from query_table(relation)
qualify fingerprint = lag(fingerprint) over (order by fingerprint)
"""
# DuckDB would divide decimals as floats, so this works in whole ten-thousandths.
_SHARE = """
create macro in_units(amount) as abs(cast(cast(amount as decimal(38, 4)) * 10000 as hugeint));
create macro minor_unit_of(currency) as case {minor_units} else 100 end;
create macro share(part, whole, other, currency) as
case
    when whole = other then abs(part)
    when abs(part) = whole then other
    else 0.0001 * cast(
        (in_units(part) * in_units(other) // nullif(in_units(whole), 0) + minor_unit_of(currency) // 2)
        // minor_unit_of(currency) * minor_unit_of(currency) as decimal(18, 0)
    )
end
""".format(
    minor_units=" ".join(
        f"when contains('{' '.join(code for code in DECIMALS if DECIMALS[code] == places)}', currency::varchar) "
        f"then {10 ** (4 - places)}"
        for places in (0, 3, 4)
    )
)
"""`share` is the size of what `part` of the total `whole` comes to as a part of the total `other`, in `currency`."""
_SHORT_HASH = "create macro short_hash(a, b := 0, c := 0) as cast(hash(a, b, c) >> 32 as uinteger)"


class UnreadableError(RunError):
    """DuckDB could not make sense of a file."""


class UnfitError(RunError):
    """A value does not fit its type."""


class Duck(Engine):
    def __init__(self, connection: duckdb.DuckDBPyConnection, scratch: Path, releasing: Executor) -> None:
        self.trades_memory_for_time = False  # By arrays and a second connection, where there is plenty.
        self._connection = connection
        self._scratch, self._releasing = scratch, releasing
        self._numbers = count()

    def scratch_file(self) -> Path:
        return self._scratch / f"{next(self._numbers)}.tmp"

    def fit_threads(self, inputs: Iterable[Path]) -> None:
        """Keep to one, and plan less, if the run's files are small. Either would cost more time than it saves."""
        size = sum(path.stat().st_size for path in inputs if path.is_file())
        if size < _FEW_BYTES:
            self.trades_memory_for_time = False
            needless = [_NEVER_OPTIMIZED, _OPTIMIZED_FOR_MANY_ROWS]
            needless += [_OPTIMIZED_FOR_MORE_ROWS] if size < _VERY_FEW_BYTES else []
            self.execute(f"set threads = 1; set disabled_optimizers = '{','.join(needless)}'")

    def execute(self, statement: str) -> None:
        with _translated():
            self._connection.execute(statement)

    def rows(self, query: str) -> Iterator[Row]:
        self.execute(query)
        with _translated():
            while rows := self._connection.fetchmany(4096):
                yield from rows

    @contextmanager
    def meanwhile(self, work: Callable[[Engine], None]) -> Iterator[None]:
        """One statement at a time leaves cores idle while it is planned, and while Python reads its rows."""
        if not self.trades_memory_for_time:
            with super().meanwhile(work):
                yield
            return
        beside = copy(self)
        with self._connection.cursor() as beside._connection, ThreadPoolExecutor(1) as thread:
            beside.execute(_OF_EACH_CONNECTION)
            working = thread.submit(copy_context().run, work, beside)
            try:
                yield
                working.result()
            finally:
                while not working.done():  # Again and again, as one that comes between two statements does nothing.
                    beside._connection.interrupt()
                    wait([working], timeout=0.01)

    def release(self) -> None:
        self._releasing.submit(self._connection.close)

    def create_view(self, name: str, query: str) -> None:
        # Each use binds it anyway, with all the views below it.
        self.execute(f"create or replace view {name} with (defer_binding) as {query}")

    def create_table(self, name: str, query: str) -> None:
        self.execute(f"create or replace table {name} as {query}")

    def name_query(self, name: str, query: str, row_count: int) -> None:
        (self.create_table if row_count <= FEW_ROWS else self.create_view)(name, query)

    def create_table_of_sums(self, name: str, query: str) -> None:
        # Up to a million groups. Each thread has arrays of its own, which DuckDB does not hold to its memory limit.
        with self._setting("perfect_ht_threshold", 20 if self.trades_memory_for_time else 12, after=12):
            self.create_table(name, query)

    def has_few_rows(self, table: str) -> bool:
        return self.count_rows(table, ["true"])[0] <= FEW_ROWS

    def declare_words(self, name: str, words: Iterable[str]) -> None:
        self.execute(f"create type if not exists {name} as enum {literals(sorted(set(words)))}")

    def may_repeat_ids(self, *tables: str) -> list[bool]:
        # Most exports are in order of id. Ids that only rise cannot repeat, in whatever order the rows came.
        falls = "strlen(id) < strlen(earlier) or (strlen(id) = strlen(earlier) and id <= earlier)"
        looks = [
            f"exists (from (select id, lag(id) over () as earlier from {rows}) where {falls} limit 1)"
            for rows in tables
        ]
        return list(self.one_row(f"select {', '.join(looks)}"))  # Each look has one thread, so they run side by side.

    def may_have_rows(self, *tables: str) -> list[bool]:
        return list(self.one_row("select " + ", ".join(f"exists (from {rows})" for rows in tables)))

    def count_rows(self, table: str, conditions: Sequence[str]) -> list[int]:
        # A scan each: the least and greatest value of each block then spare most of the reading.
        return list(
            self.one_row(
                "select " + ", ".join(f"(select count(*) from {table} where {condition})" for condition in conditions)
            )
        )

    def create_table_in_order(self, name: str, query: str) -> None:
        """Keep rows in the order in which they come, so that `rowid` is a row's position in its file."""
        with self._setting("preserve_insertion_order", True, after=False):
            self.create_table(name, query)

    @contextmanager
    def _setting(self, name: str, value: Value, *, after: Value) -> Iterator[None]:
        self.execute(f"set {name} = {literal(value)}")
        try:
            yield
        finally:
            self.execute(f"set {name} = {literal(after)}")

    def load_rows(self, name: str, columns: dict[str, str], rows: Iterable[Sequence[Value]]) -> None:
        lines = (msgspec.json.encode(dict(zip(columns, row, strict=True))) + b"\n" for row in rows)
        if not (first_line := next(lines, None)):
            self.execute(f"create or replace table {name} ({declared(columns)})")
            return
        path = self.scratch_file()
        with path.open("wb") as file:
            file.writelines(chain([first_line], lines))
        # Read as text and then cast, so that no decimal passes through a double.
        texts = ", ".join(f"{literal(column)}: 'varchar'" for column in columns)
        options = f"format = 'newline_delimited', columns = {{{texts}}}"
        self.create_table(name, f"select {casts(columns)} from read_json({_files(path)}, {options})")
        path.unlink()

    def write_parquet(
        self, name: str, query: str, path: Path, *, likely_words: Words | None = None, is_kept: bool = False
    ) -> None:
        """Most of a ledger is ids, which compress slowly. That is worth its time only for a file that `is_kept`."""
        options = f"{_PARQUET_OPTIONS}, compression {'zstd' if is_kept else 'uncompressed'}"
        target = f"{literal(str(path.absolute()))} ({options})"
        try:
            self.execute(f"copy ({self._with_only(likely_words, query) if likely_words else query}) to {target}")
        except UnfitError:
            self.execute(f"copy ({query}) to {target}")
        self.create_view(name, f"from {parquet(path)}")

    def _with_only(self, words: Words, query: str) -> str:
        """A query that fails on any other word. A file gets the same text from it, in a tenth of the time."""
        replaced = []
        for column, type_, *_ in list(self.rows(f"describe {query}")):
            if type_ == "VARCHAR" and words.get(column):
                word = f"word_{next(self._numbers)}"
                listed = ", ".join(map(literal, sorted(words[column])))
                self.execute(f"create type {word} as enum (select unnest([{listed}]))")
                # `try_cast` looks up each distinct word of a batch once. `cast` is there to fail.
                replaced.append(f"coalesce(try_cast({column} as {word}), cast({column} as {word})) as {column}")
        return f"select * replace ({', '.join(replaced)}) from ({query}\n)" if replaced else query

    def write_lines(self, query: str, path: Path, first_line: str) -> None:
        options = "format csv, header true, quote '', escape '', new_line '\\n', preserve_order true"
        lines = f'from ({query}) as lines("{first_line}")'
        self.execute(f"copy ({lines}) to {literal(str(path.absolute()))} ({options})")


def _files(*paths: Path) -> str:
    """A reader's arguments for these very files, whatever brackets or `key=value` folders their paths have."""
    return f"[{', '.join(literal(glob.escape(str(path.absolute()))) for path in paths)}], hive_partitioning = false"


def read_csv(paths: Sequence[Path], columns: Sequence[str], separator: str, skip: int, max_row: int = 4 * _MIB) -> str:
    """SQL that reads UTF-8 files as text. Nothing is sniffed: the sniffer can drop rows and retype columns."""
    types = ", ".join(f"'{column}': 'varchar'" for column in columns)
    return (
        f"read_csv({_files(*paths)}, columns = {{{types}}}, delim = {literal(separator)}, skip = {skip}, "
        f"""auto_detect = false, header = false, quote = '"', escape = '"', compression = 'none', """
        f"strict_mode = true, max_line_size = {max_row}, buffer_size = {32 * _MIB})"
    )


def parquet(*paths: Path) -> str:
    """SQL that reads Parquet files, or folders of parts."""
    files = [file for path in paths for file in (sorted(path.glob("*.parquet")) if path.is_dir() else [path])]
    return f"read_parquet({_files(*files)})"


def numbered_parquet(paths: Sequence[Path], number: str) -> str:
    """SQL that reads Parquet files whose columns may differ. The column `number` counts the files, from 0."""
    files = f"read_parquet({_files(*paths)}, union_by_name = true)"
    return f"(select *, cast(file_index as integer) as {number} from {files})"


@contextmanager
def open_duck(memory_limit: str | None = None) -> Iterator[Duck]:
    with disk_errors(), scratch_folder() as scratch:
        config: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "enable_external_file_cache": False,
            "preserve_insertion_order": False,
            "temp_directory": str(scratch / "spill"),
        }
        with duckdb.connect(config=config) as connection, ThreadPoolExecutor(1) as releasing:
            engine = Duck(connection, scratch, releasing)
            engine.execute(_OF_EACH_CONNECTION)
            engine.execute(f"set disabled_optimizers = '{_NEVER_OPTIMIZED}'")
            engine.execute(";".join([_ROUNDED_PRODUCT, _REPEATED_FINGERPRINTS, _SHARE, _SHORT_HASH]))
            _fit_memory(engine, memory_limit)
            yield engine


def _fit_memory(engine: Duck, memory_limit: str | None) -> None:
    """DuckDB's limit covers only its buffers, so it gets a share of what the whole process may use."""
    default, threads = engine.one_row("select current_setting('memory_limit'), current_setting('threads')")
    # DuckDB's own default is four fifths of the machine's or the container's memory.
    allowed = _bytes(engine, memory_limit) if memory_limit else _bytes(engine, default) * 5 // 4
    if memory_limit and allowed < _LEAST_MEMORY:
        raise InputError(Problem("--memory-limit", f"{shown(memory_limit)} is too little", "Give 500MB or more."))
    share = max(allowed * 7 // 10 - 150 * _MIB, 128 * _MIB)
    engine.execute(f"set memory_limit = '{share}B'; set threads = {max(1, min(threads, share // (250 * _MIB)))}")
    engine.trades_memory_for_time = share >= threads * 1024 * _MIB


def _bytes(engine: Duck, size: str) -> int:
    try:
        return int(engine.one_row(f"select parse_formatted_bytes({literal(size)})")[0])
    except RunError:
        problem = Problem("--memory-limit", f"{shown(size)} is not a size", "Write it like 1GiB or 800MB.")
        raise InputError(problem) from None


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except duckdb.OutOfMemoryException as error:
        remedy = "Raise --memory-limit, or point TMPDIR at a disk with more room."
        raise RunError(f"Out of memory or of temporary space ({_first_line(error)}). {remedy}") from error
    except duckdb.IOException as error:
        raise RunError(f"{_first_line(error)}. Check the folder's permissions and free space.") from error
    except duckdb.ConversionException as error:
        raise UnfitError(f"A figure is too large to hold exactly ({_first_line(error)}).") from error
    except (duckdb.Error, RuntimeError) as error:
        if isinstance(error, duckdb.InterruptException) or str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        if isinstance(error, duckdb.InvalidInputException) or type(error) is duckdb.Error:
            raise UnreadableError(_first_line(error)) from error
        raise


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
