"""Time `tieout reconcile`, with every default output and check, against an analyst's scripts.

Whole processes run in turn, and their results are compared. It needs about 10 GB of disk.
"""

import argparse
import filecmp
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from timing import TIEOUT, Command, in_turn

HERE = Path(__file__).parent
CONTRACT = ["customer_metrics.csv", "region_summary.json", "reconciliation_audit.json", "reconciliation_notes.md"]
SHAPES = ("plain", "processor")
PEERS = ("polars", "pandas", "duckdb")
FLAGS = {"tieout": [], "limited": ["--memory-limit", "1GiB"], "spark": ["--engine", "spark"]}


def tables(folder: Path, payments: int, shape: str = "plain") -> Path:
    if not (folder := folder / f"{shape}-{payments}").exists():
        subprocess.run([sys.executable, HERE / "make_tables.py", str(payments), folder, shape], check=True)
    return folder


def command(case: str, source: Path, out: Path) -> Command:
    out.mkdir(exist_ok=True)
    if case in PEERS:
        return [sys.executable, HERE / f"peers/with_{case}.py", source, out]
    return [*TIEOUT, "reconcile", "--in", source, "--out", out, *FLAGS[case]]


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


def check_exact_peer(ours: Path, peer: Path) -> None:
    """The DuckDB script rounds each row as tieout does, so each customer must agree to the cent."""
    query = """
        select count(*) filter (
            ours.net_revenue_usd is distinct from peer.net or ours.order_count <> coalesce(peer.order_count, 0))
        from read_csv($ours) as ours full join read_csv($peer) as peer using (canonical_customer_id)"""
    files = {"ours": str(ours / CONTRACT[0]), "peer": str(peer / CONTRACT[0])}
    if duckdb.execute(query, files).fetchall() != [(0,)]:
        sys.exit(f"{peer.name} disagrees with tieout")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--payments", type=int, default=10_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--only", nargs="+", choices=[*PEERS, *FLAGS], default=[*PEERS, "tieout", "limited"])
    parser.add_argument("--folder", type=Path, help="keep the made-up tables here, and use them again")
    options = parser.parse_args()
    for shape in options.shapes:
        print(f"\n{options.payments:,} payments, {shape}, {options.rounds} rounds, {os.cpu_count()} cores")
        with TemporaryDirectory() as scratch:
            out = Path(scratch)
            source = tables(options.folder or out, options.payments, shape)
            in_turn({case: command(case, source, out / case) for case in options.only}, options.rounds)
            for case in options.only if "tieout" in options.only else ():
                if case == "duckdb":
                    check_exact_peer(out / "tieout", out / case)
                elif case in PEERS:
                    check_peer(out / "tieout", out / case)
                elif filecmp.cmpfiles(out / "tieout", out / case, CONTRACT, shallow=False)[0] != CONTRACT:
                    sys.exit(f"{case} gave other bytes")


if __name__ == "__main__":
    main()
