"""The Spark engine: DuckDB's SQL is carried over by SQLGlot, and tables stay on the executors."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import sqlglot
from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.logger import PySparkLogger
from pyspark.sql import DataFrame, SparkSession
from sqlglot import exp

from tieout.engines import Engine, Row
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


class Spark(Engine):
    def __init__(self, session: SparkSession) -> None:
        self.session = session
        self._computed: list[DataFrame] = []

    def rows(self, query: str) -> Iterator[Row]:
        return map(tuple, self._frame(query).toLocalIterator(prefetchPartitions=True))

    def one_row(self, query: str) -> Row:
        (row,) = self._frame(query).collect()
        return tuple(row)

    def create_view(self, name: str, query: str) -> None:
        self._frame(query).createOrReplaceTempView(name)

    def create_table(self, name: str, query: str) -> None:
        self.computed(self._frame(query)).createOrReplaceTempView(name)

    def computed(self, frame: DataFrame) -> DataFrame:
        """Compute a frame once, onto the executors' memory and disks."""
        self._computed.append(frame.localCheckpoint())
        return self._computed[-1]

    def load_rows(self, name: str, columns: dict[str, str], rows: Iterable[Sequence[Value]]) -> None:
        # Sent as JSON text through the JVM, so that executors need no Python.
        lines = msgspec.json.encode([[None if cell is None else str(cell) for cell in row] for row in rows]).decode()
        cells = "select explode(from_json(:lines, 'array<array<string>>')) as cells"
        frame = self.session.sql(cells, {"lines": lines})
        frame.select(*(frame.cells[at].alias(name) for at, name in enumerate(columns))).createOrReplaceTempView("sent")
        self.create_table(name, f"select {casts(columns)} from sent")

    def write_parquet(self, name: str, query: str, path: Path) -> None:
        frame, location = self._frame(query), f"file:{path.absolute().as_posix()}"
        frame.write.parquet(location)
        if not any(path.glob("*.parquet")):
            raise RunError(f"The executors' files are not in {path.parent}. --out must be a folder that they share.")
        for marker in [*path.glob(".*.crc"), *path.glob("_SUCCESS")]:
            marker.unlink()
        self.session.read.parquet(unglobbed(location)).createOrReplaceTempView(name)

    def write_lines(self, query: str, path: Path, first_line: str) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            file.write(first_line + "\n")
            file.writelines(line + "\n" for (line,) in self.rows(query))

    def release(self) -> None:
        for frame in self._computed:
            frame._jdf.queryExecution().analyzed().rdd().unpersist(False)

    def _frame(self, query: str) -> DataFrame:
        tree = sqlglot.parse_one(query, read="duckdb")
        for call in tree.find_all(exp.RegexpReplace):  # Java writes a group as $1.
            call.set("replacement", exp.Literal.string(call.args["replacement"].name.replace("\\", "$")))
        for cast in tree.find_all(exp.Cast):  # A type of declared words is plain text here.
            if cast.to.this == exp.DataType.Type.USERDEFINED:
                cast.set("to", exp.DataType.build("text"))
        for macro in list(tree.find_all(exp.Anonymous)):
            if macro.name == "rounded_product":
                amount, rate, places = macro.expressions
                macro.replace(exp.Round(this=exp.Mul(this=amount, expression=rate), decimals=places))
        for step in tree.find_all(exp.CTE):
            step.set("materialized", None)
        return self.session.sql(tree.sql("spark", comments=False))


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
        engine = Spark(parent.newSession())
        try:
            for key, value in (parent.conf.getAll | _SETTINGS).items():
                if engine.session.conf.isModifiable(key):
                    engine.session.conf.set(key, value)
            yield engine
        finally:
            with suppress(Py4JError, OSError):
                engine.release() if was_running else parent.stop()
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
    builder = builder.config("spark.driver.defaultJavaOptions", f"-Dlog4j2.configurationFile={quiet}")
    if master:
        builder = builder.master(master)
    if not master or master.startswith("local"):
        builder = builder.config("spark.ui.enabled", "false").config("spark.driver.host", "127.0.0.1")
        builder = builder.config("spark.sql.shuffle.partitions", 8 * (os.cpu_count() or 1))
    return builder.getOrCreate()
