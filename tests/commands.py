"""Two ways to run a command line. Both give its exit code and what it printed."""

import io
import logging
import os
import runpy
import signal
import subprocess
import sys
from contextlib import ExitStack
from unittest.mock import patch

import pytest

from tieout.cli import console


def run_here(*arguments, env=None, module="tieout"):
    """Run the module as `python -m` would, and then undo what it did to this process.

    That spares the half second that a new process spends on imports.
    """
    command, log = [module, *map(str, arguments)], logging.getLogger("tieout")
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, env or {}))
        streams = {"stdin": io.StringIO(), "stdout": stdout, "__stdout__": stdout, "stderr": stderr}
        stack.enter_context(patch.multiple(sys, argv=command, **streams))
        stack.enter_context(patch.object(console, "_log_handler", console._LogHandler()))
        stack.enter_context(patch.object(log, "handlers", []))
        stack.callback(log.setLevel, log.level)
        for number in {signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}:
            stack.callback(signal.signal, number, signal.getsignal(number))
        with pytest.raises(SystemExit) as ending:
            runpy.run_module(module, run_name="__main__")
    printed = (stream.buffer.getvalue().decode().replace("\r\n", "\n") for stream in (stdout, stderr))
    return _without_traceback(subprocess.CompletedProcess(command, ending.value.code or 0, *printed))


def run_in_a_process(*arguments, env=None, module="tieout"):
    done = subprocess.run(
        [sys.executable, "-m", module, *map(str, arguments)],
        env=os.environ | {"PYTHONUTF8": "1"} | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        check=False,
    )
    return _without_traceback(done)


def _without_traceback(done):
    assert "Traceback" not in done.stderr, done.stderr
    return done
