"""Small inputs that are easily misread, each with its right result. cases/faults.toml says how to read one."""

import csv
import io
import shlex
import tomllib
from decimal import Decimal
from pathlib import Path

import pytest
from support import CASES, HEADERS, csv_rows

pytestmark = pytest.mark.slow

FAULTS = tomllib.loads((CASES / "faults.toml").read_text(encoding="utf-8"))


def usual_tables(files):
    orders = dict.fromkeys(row["order_id"] for row in csv.DictReader(io.StringIO(files["in/payments.csv"])))
    rows = {"customers": ["C1,C1,Alder,West"], "orders": [f"{order},C1,paid" for order in orders]}
    return {
        f"in/{table}.csv": "\n".join([HEADERS[table], *rows.get(table, [])])
        for table in ("customers", "orders", "refunds", "chargebacks")
        if not any(name.startswith(f"in/{table}") for name in files)
    }


@pytest.mark.parametrize("name", FAULTS)
def test_the_case_comes_out_right(cli, name):
    case = FAULTS[name]
    files = case["files"] if case["run"][0].startswith("import") else case["files"] | usual_tables(case["files"])
    for path, text in files.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text, encoding="utf-8")
    *earlier, last = (cli(*shlex.split(line)) for line in case["run"])
    assert [done.stderr for done in earlier if done.returncode] == []
    if "flagged" in case:
        assert last.returncode in (2, 3)
        assert any(word in last.stderr for word in case["flagged"]), last.stderr
        return
    assert last.returncode == 0, last.stderr
    customers = csv_rows("out/customer_metrics.csv")
    assert sum(Decimal(row["net_revenue_usd"]) for row in customers) == Decimal(case["net"])
    assert len(customers) == case.get("customers", len(customers))
