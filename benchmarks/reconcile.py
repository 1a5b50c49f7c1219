"""Time `tieout reconcile`, with every default output and check, against an analyst's pandas and Polars scripts.

Whole processes run in turn, and their results are compared. It needs Linux or macOS, and about 5 GB of disk.
"""

import argparse
import filecmp
import json
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb

HERE = Path(__file__).parent
TIEOUT = [sys.executable, "-m", "tieout"]
CONTRACT = ["customer_metrics.csv", "region_summary.json", "reconciliation_audit.json", "reconciliation_notes.md"]


def timed(command: list[str | Path]) -> tuple[float, int]:
    """Seconds, and peak memory in MiB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)


def tables(folder: Path, payments: int) -> Path:
    if not (folder := folder / str(payments)).exists():
        subprocess.run([sys.executable, HERE / "make_tables.py", str(payments), folder], check=True)
    return folder


def in_german(source: Path) -> Path:
    """Windows-1252, semicolons, decimal commas and CRLF, under a title that makes each file need converting."""
    (folder := source.with_name(f"{source.name}-german")).mkdir(exist_ok=True)
    for path in source.glob("*.csv"):
        with path.open("rb") as clean, (folder / path.name).open("wb") as german:
            german.write("Übersicht für März\r\n".encode("cp1252"))
            while chunk := clean.read(2**20):
                german.write(chunk.translate(bytes.maketrans(b",.", b";,")).replace(b"\n", b"\r\n"))
    return folder


def in_parts(source: Path, count: int) -> Path:
    """The same tables, with the payments in a folder of `count` files."""
    (folder := source.with_name(f"{source.name}-parts-{count}")).mkdir(exist_ok=True)
    (folder / "payments").mkdir(exist_ok=True)
    for path in source.glob("*.csv"):
        if path.stem != "payments":
            shutil.copy(path, folder)
    header, *rows = (source / "payments.csv").read_bytes().splitlines(keepends=True)
    size = len(rows) // count + 1
    for number in range(count):
        part = rows[number * size : (number + 1) * size]
        (folder / "payments" / f"{number:04}.csv").write_bytes(header + b"".join(part))
    return folder


def check_peer(ours: Path, peer: Path) -> None:
    """A peer does not round row by row, so it may be half a cent out for each of a customer's rows."""
    query = """
        select count(*) filter (
            (abs(ours.net_revenue_usd - peer.net) <= 0.005 * (coalesce(n, 0) + 1) + 1e-6
             and ours.order_count = peer.order_count) is not true)
        from read_csv($ours) as ours
        full join read_csv($peer) as peer using (canonical_customer_id)
        left join (select canonical_customer_id, count(*) as n from read_parquet($ledger) group by 1)
            using (canonical_customer_id)"""
    files = {"ours": ours / CONTRACT[0], "peer": peer / CONTRACT[0], "ledger": ours / "ledger.parquet"}
    wrong = duckdb.execute(query, {name: str(path) for name, path in files.items()}).fetchall()
    audit = list(json.loads((ours / CONTRACT[2]).read_bytes()).values())[:5]
    if wrong != [(0,)] or audit != json.loads((peer / "proof.json").read_bytes()):
        sys.exit(f"{peer.name} disagrees with tieout")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--payments", type=int, default=10_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--memory-limit", default="1GiB")
    parser.add_argument("--only", nargs="+", metavar="CASE", help="such as: tieout polars limited spark")
    parser.add_argument("--folder", type=Path, help="keep the generated tables here, and use them again")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        out, folder = Path(scratch), options.folder or Path(scratch)
        source = tables(folder, options.payments)

        def ours(case: str, tables: Path, *flags: str) -> list[str | Path]:
            return [*TIEOUT, "reconcile", "--in", tables, "--out", out / case, *flags]

        cases = {
            "tieout": lambda: ours("tieout", source),
            "polars": lambda: [sys.executable, HERE / "peers/with_polars.py", source, out / "polars"],
            "pandas": lambda: [sys.executable, HERE / "peers/with_pandas.py", source, out / "pandas"],
            "german": lambda: ours("german", in_german(source)),
            "limited": lambda: ours("limited", source, "--memory-limit", options.memory_limit),
            "tenth": lambda: ours("tenth", tables(folder, options.payments // 10)),
            "parts": lambda: ours("parts", in_parts(tables(folder, options.payments // 10), 3000)),
            "core": lambda: ours("core", HERE.parent / "tests/cases/core/in"),
            "help": lambda: [*TIEOUT, "--help"],
            "spark": lambda: ours("spark", source, "--engine", "spark"),
        }
        commands = {case: cases[case]() for case in options.only or list(cases)[:-1]}
        runs = defaultdict(list)
        for _ in range(options.rounds):
            for case, command in commands.items():
                (out / case).mkdir(exist_ok=True)
                runs[case].append(timed(command))
                print(f"{case}: {runs[case][-1][0]:.2f} s", file=sys.stderr)
        for case in commands.keys() & {"polars", "pandas"} if "tieout" in commands else ():
            check_peer(out / "tieout", out / case)
        for case in commands.keys() & {"german", "limited", "spark"} if "tieout" in commands else ():
            names = CONTRACT[:3] if case == "german" else CONTRACT  # The notes give lines, which the title moves.
            if filecmp.cmpfiles(out / "tieout", out / case, names, shallow=False)[0] != names:
                sys.exit(f"{case} gave other bytes")
    print(f"{options.payments:,} payments, {options.rounds} rounds, {os.cpu_count()} cores")
    print("| Case | Median s | Range | Peak MiB |\n|---|--:|--:|--:|")
    for case, each in runs.items():
        times, peaks = zip(*each, strict=True)
        print(f"| {case} | {median(times):.2f} | {min(times):.2f} to {max(times):.2f} | {max(peaks):,} |")


if __name__ == "__main__":
    main()
