"""Time `tieout import` on a made-up Stripe payments export with all its 80 columns."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from timing import TIEOUT, in_turn

EXPORT = """
select
    'ch_' || md5(n::text)[:24] as id,
    strftime(timestamp '2025-01-01' + to_seconds((hash(n) % (365 * 86400))::bigint), '%Y-%m-%d %H:%M:%S')
        as "Created date (UTC)",
    ((hash(n, 1) % 90000 + 200)::bigint * 0.01)::decimal(18, 2) as "Amount",
    if(n % 20 = 0, 1.00, 0.00) as "Amount Refunded",
    'usd' as "Currency",
    true as "Captured",
    "Amount" as "Converted Amount",
    "Amount Refunded" as "Converted Amount Refunded",
    'usd' as "Converted Currency",
    if(n % 20 = 0, "Created date (UTC)", null) as "Refunded date (UTC)",
    'Paid' as "Status",
    'cus_' || md5((n % 50000)::text)[:14] as "Customer ID",
    'customer' || n % 50000 || '@example.com' as "Customer Email",
    'US' as "Card Issue Country",
    if(n % 200 = 0, "Amount", null) as "Disputed Amount",
    if(n % 200 = 0, "Created date (UTC)", null) as "Dispute Date (UTC)",
    if(n % 200 = 0, 'lost', null) as "Dispute Status",
    {others}
from range({rows}) as numbers(n)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    others = ", ".join(f'{"null" if n % 2 else repr("some text")} as "Other {n}"' for n in range(63))
    with TemporaryDirectory() as scratch:
        export = Path(scratch, "unified_payments.csv")
        duckdb.sql(EXPORT.format(rows=options.rows, others=others)).write_csv(str(export))
        command = [*TIEOUT, "import", export, "--to", Path(scratch, "in"), "--force"]
        in_turn({f"import of {options.rows:,} rows": command}, options.rounds)


if __name__ == "__main__":
    main()
