"""The Spark engine: DuckDB's SQL is carried over by SQLGlot, and tables stay on the executors."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.logger import PySparkLogger
from pyspark.sql import DataFrame, SparkSession

from tieout.engines import Engine, Row, Words
from tieout.engines.spark_dialect import spark_sql
from tieout.engines.sql import Value, casts
from tieout.errors import InputError, Problem, RunError

_SETTINGS = {
    "spark.sql.ansi.enabled": "true",  # An overflow must fail, not give null.
    "spark.sql.ansi.doubleQuotedIdentifiers": "false",
    "spark.sql.caseSensitive": "false",
    "spark.sql.cteRecursionLevelLimit": "10000",
    "spark.sql.cteRecursionRowLimit": "2000000000",
    "spark.sql.decimalOperations.allowPrecisionLoss": "false",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.variable.substitute": "false",  # Or ${...} in a user's text would be filled in.
}
_FEW_BYTES = 2**21
# On a little data, all the time goes in compiling code and in starting jobs.
_FOR_FEW_BYTES = {
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.shuffle.partitions": "1",
}
_ON_ONE_MACHINE: dict[str, Any] = {
    "spark.driver.host": "127.0.0.1",
    "spark.shuffle.checksum.enabled": "false",
    "spark.shuffle.compress": "false",
    "spark.sql.join.preferSortMergeJoin": "false",
    "spark.ui.enabled": "false",
}
BRIEF_JAVA = "-XX:+UseParallelGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"
"""Each query is new code that runs for seconds, so Java's slower compiler only takes a core away."""


class Spark(Engine):
    def __init__(self, session: SparkSession) -> None:
        self.session = session
        self._computed: list[DataFrame] = []
        self._input_bytes = 0
        self._usual_settings = {key: session.conf.get(key) for key in _FOR_FEW_BYTES}
        self._apply(_FOR_FEW_BYTES)

    def expect_bytes(self, size: int) -> None:
        """Call this before a file is read. The session's own settings apply once the inputs are not small."""
        was_small = self._is_small
        self._input_bytes += size
        if was_small and not self._is_small:
            self._apply(self._usual_settings)

    def rows(self, query: str) -> Iterator[Row]:
        frame = self._frame(query)
        return map(tuple, frame.collect() if self._is_small else frame.toLocalIterator(prefetchPartitions=True))

    def one_row(self, query: str) -> Row:
        (row,) = self._frame(query).collect()
        return tuple(row)

    def create_view(self, name: str, query: str) -> None:
        self._frame(query).createOrReplaceTempView(name)

    def create_table(self, name: str, query: str) -> None:
        self.computed(self._frame(query)).createOrReplaceTempView(name)

    def computed(self, frame: DataFrame) -> DataFrame:
        """Keep a frame's rows on the executors when they are first needed, and its plan out of later queries."""
        kept = (frame.coalesce(1) if self._is_small else frame).localCheckpoint(eager=False)
        # A checkpoint would also forget how the rows were made, and so could not outlive an executor.
        getattr(_rdd_of(kept), "checkpointData_$eq")(self.session._jvm.scala.Option.empty())  # type: ignore[union-attr]
        self._computed.append(kept)
        return kept

    def lookup_table(self, name: str) -> DataFrame:
        """A table of a few rows, to join to a larger one."""
        table = self.session.table(name)
        return table if self._is_small else table.hint("broadcast")

    def load_rows(self, name: str, columns: dict[str, str], rows: Iterable[Sequence[Value]]) -> None:
        # Sent as JSON text through the JVM, so that executors need no Python.
        lines = msgspec.json.encode([[None if cell is None else str(cell) for cell in row] for row in rows]).decode()
        cells = "select explode(from_json(:lines, 'array<array<string>>')) as cells"
        frame = self.session.sql(cells, {"lines": lines})
        frame.select(*(frame.cells[at].alias(name) for at, name in enumerate(columns))).createOrReplaceTempView("sent")
        self.create_table(name, f"select {casts(columns)} from sent")

    def write_parquet(self, name: str, query: str, path: Path, *, likely_words: Words | None = None) -> None:
        frame, location = self._frame(query), f"file:{path.absolute().as_posix()}"
        frame.write.parquet(location)
        if not any(path.glob("*.parquet")):
            raise RunError(f"The executors' files are not in {path.parent}. --out must be a folder that they share.")
        for marker in [*path.glob(".*.crc"), *path.glob("_SUCCESS")]:
            marker.unlink()
        self.session.read.schema(frame.schema).parquet(unglobbed(location)).createOrReplaceTempView(name)

    def write_lines(self, query: str, path: Path, first_line: str) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            file.write(first_line + "\n")
            file.writelines(line + "\n" for (line,) in self.rows(query))

    def unpersist_tables(self) -> None:
        for frame in self._computed:
            _rdd_of(frame).unpersist(False)

    @property
    def _is_small(self) -> bool:
        return self._input_bytes <= _FEW_BYTES

    def _apply(self, settings: Mapping[str, str | None]) -> None:
        for key, value in settings.items():
            self.session.conf.set(key, str(value))

    def _frame(self, query: str) -> DataFrame:
        return self.session.sql(spark_sql(query))


def _rdd_of(checkpoint: DataFrame) -> Any:
    return checkpoint._jdf.queryExecution().analyzed().rdd()


def unglobbed(location: str) -> str:
    return re.sub(r"[][{}*?\\]", r"\\\g<0>", location)


@contextmanager
def open_spark(master: str | None, given: SparkSession | None) -> Iterator[Spark]:
    """Work in a session of our own, so that the caller's settings and views stay as they are."""
    if not (given or shutil.which("java") or os.environ.get("JAVA_HOME")):
        raise InputError(Problem("--engine spark", "Java was not found", "Install Java 17, or set JAVA_HOME."))
    was_running = given or SparkSession.getActiveSession()
    try:
        parent = given or _start(master)
        session = parent.newSession()
        for key, value in (parent.conf.getAll | _SETTINGS).items():
            if session.conf.isModifiable(key):
                session.conf.set(key, value)
        engine = Spark(session)
        try:
            yield engine
        finally:
            with suppress(Py4JError, OSError):
                engine.unpersist_tables() if was_running else parent.stop()
    except (PySparkException, Py4JError) as error:
        raise RunError(f"Spark failed: {reason(error)}") from error


def reason(error: Exception) -> str:
    """A Java exception's message, without its stack."""
    lines = [line.strip(": ") for line in str(error).splitlines() if line and not line.startswith(("\t", "An error"))]
    return (lines or ["no reason given"])[0][:500]


def _start(master: str | None) -> SparkSession:
    for name in "SQLQueryContextLogger", "DataFrameQueryContextLogger":  # They print Java's stack traces.
        PySparkLogger.getLogger(name).disabled = True
    os.environ.setdefault("SPARK_DRIVER_MEMORY", "4g")  # In local mode the driver is the executor too.
    quiet = Path(__file__).with_name("log4j2.properties").as_uri()
    builder = SparkSession.builder.appName("tieout").config("spark.ui.showConsoleProgress", "false")
    java_options = f"-Dlog4j2.configurationFile={quiet}"
    if master:
        builder = builder.master(master)
    if not master or master.startswith("local"):
        builder = builder.config(map=_ON_ONE_MACHINE).config("spark.sql.shuffle.partitions", os.cpu_count() or 1)
        java_options += f" {BRIEF_JAVA}"
    builder = builder.config("spark.driver.defaultJavaOptions", java_options)
    return builder.getOrCreate()
