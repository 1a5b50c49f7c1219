"""What every command shares: logs and progress on standard error, results on standard output, and exit codes."""

import errno
import gc
import io
import logging
import os
import re
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn, TypeVar

import click

from tieout.errors import RunError, TieoutError, disk_errors
from tieout.json_writer import json_pieces
from tieout.outputs.model import Cell, cell_text, is_number
from tieout.outputs.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

FOUND_SOMETHING = 3
_INTERRUPTED = 130
Result = TypeVar("Result")

_ONLY_PRINT = {"check", "diff", "explain", "verify", "--version"}
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # With the usual 700, a tenth of a small run is spent looking for cycles.
_READER_HAS_LEFT = {errno.EPIPE, errno.EINVAL if os.name == "nt" else errno.ECONNRESET}  # As `| head` does.

workspace_argument = click.argument(
    "workspace", required=False, help="Default: the variable WORKSPACE, or the current folder."
)
config_option = click.option("--config", metavar="FILE", help="Settings file to use in place of tieout.toml.")
strict_option = click.option("--strict", is_flag=True, help="Exit 3 if there are warnings. Outputs are still written.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
xlsx_option = click.option("--xlsx", is_flag=True, help="Also write an Excel workbook.")


# What JSON lets through and a terminal obeys: DEL, C1 controls, line separators, and marks of direction.
_UNPRINTABLE_IN_JSON = re.compile("[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


def seconds(text: str) -> float:
    parts = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([smhd]?)", text.lower())
    if not parts:
        raise click.BadParameter("write a time such as 90s, 30m or 4h.")
    return float(parts[1]) * _UNITS[parts[2]]


class _LogHandler(logging.Handler):
    """Draws progress as a bar on a terminal, and as a plain line every ten seconds elsewhere."""

    def __init__(self) -> None:
        super().__init__()
        self._bar: Progress | None = None
        self._last_line_at = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        if progress := getattr(record, "progress", None):
            if sys.stderr.isatty():
                return self._draw(*progress)
            if time.monotonic() - self._last_line_at < 10:
                return None
        self.clear()
        self._last_line_at = time.monotonic()
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        return print(prefix + printable(record.getMessage()), file=sys.stderr)

    def clear(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _draw(self, label: str, done: int, total: int) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn

        if not self._bar:
            columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task(label)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], description=printable(label), completed=done, total=total)


_log_handler = _LogHandler()


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # Click would exit with 1, which says that the run failed.
            raise click.exceptions.Exit(_INTERRUPTED) from None


class _UnfailingOutput(io.RawIOBase):
    """A standard stream that notes its first failure and drops the rest, so that printing never stops a job."""

    def __init__(self, stream: io.TextIOWrapper) -> None:
        self._raw: Any = getattr(stream.buffer, "raw", stream.buffer)
        self.failure: OSError | None = None

    def write(self, data: Any) -> int:
        while not self.failure:
            try:
                written = self._raw.write(data)
            except OSError as error:
                self.failure = error
            else:
                if written is not None:
                    return int(written)
                time.sleep(0.01)  # A pipe that does not block is full for now.
        return len(data)

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return bool(self._raw.isatty())

    def fileno(self) -> int:
        return int(self._raw.fileno())


@contextmanager
def _unfailing(name: Literal["stdout", "stderr"]) -> Iterator[_UnfailingOutput | None]:
    with ExitStack() as stack:
        stream = getattr(sys, name) or stack.enter_context(Path(os.devnull).open("w"))  # None: it was closed.
        output = None
        if isinstance(stream, io.TextIOWrapper):
            output = _UnfailingOutput(stream)
            buffer = io.BufferedWriter(output)
            stream = io.TextIOWrapper(buffer, stream.encoding, "backslashreplace", line_buffering=True)
            stack.callback(stream.flush)
        stack.enter_context(redirect_stdout(stream) if name == "stdout" else redirect_stderr(stream))
        yield output


def run(app: click.Group, name: str) -> NoReturn:
    log = logging.getLogger("tieout")
    log.setLevel(logging.INFO)
    log.addHandler(_log_handler)
    _stop_cleanly_on_signals()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with _unfailing("stderr"):
        with _unfailing("stdout") as output:
            code = _exit_code_of(app, name)
        failure = output.failure if output else None
        if failure and failure.errno not in _READER_HAS_LEFT:
            # Exit 1 says that no file was replaced, so it is only for a command whose answer was lost.
            is_answer_lost = not code and not _writes_files(sys.argv[1:])
            level = logging.ERROR if is_answer_lost else logging.WARNING
            log.log(level, "Standard output is incomplete: %s.", failure.strerror)
            code = RunError.exit_code if is_answer_lost else code
    gc.freeze()  # Python would search all that is left for cycles as it ends.
    sys.exit(code)


def _stop_cleanly_on_signals() -> None:
    """Make a scheduler's stop, or a terminal that is closed, clean up as Ctrl-C does."""
    hang_up = getattr(signal, "SIGHUP", None)

    def stop(*_: object) -> None:
        if hang_up:  # A shell or systemd sends one more, which would cut the cleaning short.
            signal.signal(hang_up, lambda *_: None)
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, stop)
    if hang_up and signal.getsignal(hang_up) != signal.SIG_IGN:  # Ignored: the run was started with nohup.
        signal.signal(hang_up, stop)


def _exit_code_of(app: click.Group, name: str) -> str | int | None:
    try:
        with disk_errors():
            app(prog_name=name)
    except SystemExit as ending:
        return ending.code
    except TieoutError as error:
        _log_handler.clear()
        lines = "\n".join([f"error: {error}", *getattr(error, "__notes__", [])]).split("\n")
        print(*map(printable, lines), sep="\n", file=sys.stderr)
        return error.exit_code
    finally:
        _log_handler.clear()
    return 0


def _writes_files(arguments: Sequence[str]) -> bool:
    return bool(arguments) and arguments[0] not in _ONLY_PRINT and "--help" not in arguments


def say(*lines: str, on_stderr: bool = False) -> None:
    _log_handler.clear()
    text = "".join(f"{printable(line)}\n" for line in lines or [""])
    print(text, end="", file=sys.stderr if on_stderr else sys.stdout, flush=True)


class Figure(str):
    """A number that is written out already."""


def say_table(rows: Iterable[Sequence[Cell]]) -> None:
    """Print rows in indented columns, with numbers to the right."""
    columns = []
    for cells in zip(*rows, strict=True):
        texts = [printable(cell_text(cell)) for cell in cells]
        has_numbers = any(is_number(cell) or isinstance(cell, Figure) for cell in cells)
        align, width = str.rjust if has_numbers else str.ljust, max(map(len, texts))
        columns.append([align(text, width) for text in texts])
    if columns:
        say(*("  ".join(["", *row]).rstrip() for row in zip(*columns, strict=True)))


def say_json(value: object) -> None:
    _log_handler.clear()
    sys.stdout.flush()
    for piece in json_pieces(value):
        text = _UNPRINTABLE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", piece.decode())
        sys.stdout.buffer.write(text.encode())


def say_result(result: Result, show: Callable[[Result], None], *, as_json: bool) -> None:
    """Print a command's result, for people by `show`, or for programs."""
    if as_json:
        say_json(_for_json(result))
    else:
        show(result)


def _for_json(result: object) -> object:
    """Reduce a result to the fields that its `repr` shows, with paths as text."""
    if is_dataclass(result):
        return {field.name: _for_json(getattr(result, field.name)) for field in fields(result) if field.repr}
    if isinstance(result, list) and result and not isinstance(result[0], dict):
        return list(map(_for_json, result))
    return str(result) if isinstance(result, Path) else result


def finish(warnings: Sequence[object], *, strict: bool) -> None:
    if strict and warnings:
        raise click.exceptions.Exit(FOUND_SOMETHING)
