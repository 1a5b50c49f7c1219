"""What make.py and the tests must do alike: run the extract on a fixed day, and describe the public surface."""

import csv
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from unittest.mock import patch

import duckdb

import tieout
from tieout.billing.book import job
from tieout.billing.book.options import Options
from tieout.billing.placemint.clock import Clock
from tieout.sandbox.server import serve
from tieout.sandbox.tenant import Tenant

RELEASED = Path(__file__).parent
PERIOD = "2024-11"
LEDGERS = ("ledger.parquet", "ledger_orders.parquet", "ledger_customers.parquet")
IMPORTS = {
    "with-ids": ["stripe_payments.csv"],
    "without-ids": ["stripe_payments_without_ids.csv"],
    "shopify": ["shopify_orders.csv", "shopify_transactions.csv"],
}


class NightClock(Clock):
    """Starts at 02:15 on that day of January 2026. Time passes only when someone sleeps."""

    def __init__(self, day):
        self.began, self.seconds = datetime(2026, 1, day, 2, 15, tzinfo=UTC), 0.0

    def now(self):
        return self.began + timedelta(seconds=self.seconds)

    def monotonic(self):
        return self.seconds

    def sleep(self, seconds):
        self.seconds += seconds


@contextmanager
def only_proxy(url):
    others = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    with patch.dict(os.environ, others | {"http_proxy": url}, clear=True):
        yield


def extract(tenant, folder, day, **options):
    """The result, and the requests that it took.

    A store belongs to one address, and the sandbox takes any free port. So the address is a made-up one, and the
    sandbox answers as its proxy.
    """
    with serve(tenant, clock=NightClock(day)) as sandbox, only_proxy(sandbox.url):
        access = {"client_id": sandbox.client_id, "client_secret": sandbox.client_secret}
        options = Options(folder=Path(folder), base_url="http://placemint.invalid", **access, **options)
        result = job.run(options, sandbox.clock)
        requests, findings = sandbox.end_run()
    assert findings == []
    return result, requests


def kept_tenant(folder="book"):
    """The tenant as the kept book last saw it, whatever the sandbox's generator makes by now."""
    kept = json.loads((RELEASED / folder / "tenant.json").read_bytes(), parse_float=Decimal)
    return Tenant(kept["placements"], kept["accounts"], set(kept["unlisted"]), now=datetime.fromisoformat(kept["now"]))


def reopened(name):
    """A new workspace with the kept close's inputs and settings."""
    close = RELEASED / "closes" / PERIOD
    shutil.copytree(close / "in", Path(name, "in"))
    shutil.copy(close / "tieout.toml", name)
    return Path(name)


def command(*arguments, module="tieout"):
    run = [sys.executable, "-m", module, *map(str, arguments)]
    env = os.environ | {"PYTHONUTF8": "1"}
    return subprocess.run(run, env=env, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", check=False)


def functions():
    def argument(each):
        return {"name": each.name, "kind": each.kind.name} | (
            {} if each.default is each.empty else {"default": each.default}
        )

    public = {name: getattr(tieout, name) for name in tieout.__all__}
    return {
        name: list(map(argument, inspect.signature(value).parameters.values()))
        for name, value in public.items()
        if inspect.isfunction(value)
    }


def usage(*words, module="tieout", run=command):
    """A command's positional arguments and flags, from its help."""
    text = run(*words, "--help", module=module).stdout
    positional = text.split("\n\n")[0].partition("[OPTIONS]")[2].split()
    flags = re.findall(r"^  (?:-\w, )?(--[\w-]+)( \S)?", text, re.MULTILINE)
    return {
        "arguments": [word.strip("[]{}.").lower() for word in positional],
        "required": sum(not word.startswith("[") for word in positional),
        "flags": {flag: "value" if value else "switch" for flag, value in flags},
    }


def exit_codes(run=command):
    """Of real commands, in the current folder."""
    books = reopened("exits")
    Path("a-file").touch()
    runs = {
        "done": ["reconcile", books],
        "failed": ["reconcile", books, "--out", "a-file"],
        "wrong input": ["reconcile", "nowhere"],
        "wrong usage": ["reconcile", "--no-such-flag"],
        "strict": ["reconcile", books, "--strict"],
        "verify found something": ["verify", RELEASED / "closes" / PERIOD, "--max-age", "0s"],
    }
    return {name: run(*arguments).returncode for name, arguments in runs.items()}


def results():
    """Run every job in the current folder, and describe what each returned and wrote."""
    books = reopened("books")
    with (books / "in/payments.csv").open("a") as file:
        file.write("P99,O1,10.00,USD,captured,2024-11-20\n")
    book, _ = extract(kept_tenant(), "output", 4)
    imported = tieout.import_exports([RELEASED / "imports/exports" / name for name in IMPORTS["shopify"]], "imported")
    reconciled = tieout.reconcile(books, period=PERIOD, keep="again")
    matched = tieout.match(books, book="output/book_extract.json")
    checked, moved = tieout.check(books, period=PERIOD), tieout.diff(RELEASED / "closes" / PERIOD, books)
    started = tieout.init("started")
    tieout.reconcile("started")
    try:
        tieout.reconcile("nowhere")
    except tieout.InputError as error:
        refusal = error
    samples = {
        "CheckResult": checked,
        "Reading": next(each for each in checked.readings if each.table == "payments"),
        "DiffResult": moved,
        "Explanation": tieout.explain("C1", books)[0],
        "ExtractResult": book,
        "ImportResult": imported,
        "Tally": imported.took[0],
        "MatchResult": matched,
        "Stake": matched.verdicts[0],
        "Problem": refusal.problems[0],
        "ReconcileResult": reconciled,
        "VerifyResult": tieout.verify(books),
    }
    errors = tieout.TieoutError, tieout.RunError, tieout.InputError
    files = [*Path("books/out").glob("*.csv"), *Path("imported").glob("*.csv"), *Path("started/in").glob("*.csv")]
    return {
        "classes": {
            name: {"name": type(sample).__name__, "fields": _types(sample, inspect.signature(type(sample)).parameters)}
            for name, sample in samples.items()
        },
        "errors": {
            each.__name__: {"exit_code": each.exit_code, "is_tieout_error": issubclass(each, tieout.TieoutError)}
            for each in errors
        },
        "InputError": _types(refusal, ["problems", "more"]),
        "init": {path.as_posix(): _type(path) for path in started},
        "diff": {
            "totals": {name: _types(figures) for name, figures in moved.totals.items()},
            "customers": _types(moved.customers[0]),
            "rows": _types(moved.rows[0]),
        },
        "explain": {id: _explained(id, books) for id in ("C1", "O1", "P1", "R1", "CB1")}
        | {id: _explained(id, ".") for id in ("plc_00001", "client_0001")},
        "settings": json.loads(Path("started/out/reconciliation_manifest.json").read_bytes())["settings"],
        "columns": {f"books/out/{name}": columns(books / "out" / name) for name in LEDGERS}
        | {path.as_posix(): header(path) for path in sorted(files)},
    }


def columns(path):
    described = duckdb.execute("describe from read_parquet(?)", [str(path)]).fetchall()
    return [f"{name} {kind}" for name, kind, *_ in described]


def header(path):
    with path.open(encoding="utf-8", newline="") as file:
        return next(csv.reader(file))


def _explained(id, workspace):
    (found,) = tieout.explain(id, workspace)
    return {"kind": found.kind, "facts": _types(found.facts), "rows": _types(found.rows[0]) if found.rows else {}}


def _types(value, names=None):
    fields = value if names is None else {name: getattr(value, name) for name in names}
    return {name: _type(field) for name, field in fields.items()}


def _type(value):
    return "Path" if isinstance(value, Path) else "None" if value is None else type(value).__name__
