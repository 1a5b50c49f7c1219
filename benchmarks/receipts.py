"""How often receipts are allocated, and how often rightly, on made-up firms whose every credit is labelled.

python benchmarks/receipts.py [--seeds 1 2 3] [--only small|large] [--habits]
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from datetime import timedelta

from make_receipts import DAYS, FIRST_DAY, Firm

from tieout.books.debtors import age_debtors
from tieout.matching.sales_ledger import build_sales_ledger
from tieout.model.period import Span

LEAST_PRECISION, LEAST_ALLOCATED = 0.998, 0.95


def small_firms(seed: int) -> list[Firm]:
    """Each has 20 invoices a month to 24 clients, so that a wrong number is often another of the payer's own."""
    return [Firm(seed * 1000 + number, invoices=240, clients=24) for number in range(100)]


def large_firm(seed: int) -> list[Firm]:
    return [Firm(seed, invoices=100_000, clients=3000, held_open=500)]


SHAPES = {"small": small_firms, "large": large_firm}


def score(firms: list[Firm]) -> tuple[dict[str, Counter[str]], float]:
    """Counts for all credits and for each habit, and the seconds of CPU time that allocating and ageing took.

    A credit is wrong if any invoice got more of it than its label says, and right if some got their due and none more.
    """
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    seconds = 0.0
    for firm in firms:
        started = time.process_time()
        ledger = build_sales_ledger(firm.invoices, list(firm.labels), Span(FIRST_DAY, FIRST_DAY + timedelta(DAYS - 1)))
        age_debtors(ledger, None)
        seconds += time.process_time() - started
        found = defaultdict(dict)
        for each in ledger.allocations:
            if each.invoice:
                found[each.receipt][each.invoice.number] = each.amount
        for receipt, label in firm.labels.items():
            is_wrong = any(amount > label.pays.get(number, 0) for number, amount in found[receipt].items())
            outcome = "wrong" if is_wrong else "right" if found[receipt] else "left"
            for habit in "all", *label.habits:
                counts[habit][outcome] += 1
                counts[habit]["receipts"] += bool(label.pays)
                counts[habit]["allocated"] += bool(label.pays and found[receipt])
    return counts, seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--only", choices=SHAPES)
    parser.add_argument("--habits", action="store_true", help="also give the counts for each habit")
    options = parser.parse_args()
    is_met = True
    print("firms  seed  receipts  paid twice  allocated  wrong  precision  CPU seconds")
    for name in [options.only] if options.only else SHAPES:
        for seed in options.seeds:
            counts, seconds = score(SHAPES[name](seed))
            whole = counts.pop("all")
            # Of an invoice that was paid twice, only one payment can be allocated.
            allocated = whole["allocated"] / (whole["receipts"] - counts["twice"]["receipts"])
            precision = whole["right"] / (whole["right"] + whole["wrong"])
            is_met &= precision >= LEAST_PRECISION and allocated >= LEAST_ALLOCATED
            figures = f"{whole['receipts']:8,}  {counts['twice']['receipts']:10}  {allocated:9.2%}  "
            figures += f"{whole['wrong']:5}  {precision:9.3%}  {seconds:11.1f}"
            print(f"{name:5}  {seed:4}  {figures}", flush=True)
            for habit, its in sorted(counts.items()) if options.habits else ():
                print(f"    {habit:14} {its['right']:7,} right {its['wrong']:5,} wrong {its['left']:6,} left")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
