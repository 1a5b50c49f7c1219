"""The reconciliation as an analyst writes it in pandas: floats, clean files, no checks. Usage: IN OUT"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

source, out = map(Path, sys.argv[1:])
KEY = "canonical_customer_id"
customers, orders, payments, refunds, chargebacks, fx = (
    pd.read_csv(source / f"{name}.csv", dtype_backend="pyarrow")  # Adding engine="pyarrow" is no faster.
    for name in ("customers", "orders", "payments", "refunds", "chargebacks", "fx_rates")
)
RATE = [name for name in ("currency", "date") if name in fx]
for table in (payments, refunds, chargebacks) if "date" in RATE else ():
    table["date"] = table.date.str[:10]

orders = orders.merge(customers[["customer_id", KEY]])[["order_id", "order_status", KEY]]
payments = payments[payments.status == "captured"]
repeat = payments.duplicated(["order_id", "amount", "currency"])
duplicates = payments[repeat].payment_id
payments = payments[~repeat].merge(orders, on="order_id", how="left")
orphans = payments[payments.order_status.isna()].payment_id
payments = payments[payments.order_status == "paid"]
included = payments[["order_id", KEY]].drop_duplicates("order_id")
refunds = refunds.merge(included, how="left")
chargebacks = chargebacks.merge(included, how="left")
lost = chargebacks[KEY].notna() & (chargebacks.status == "won_by_customer")


def usd(table: pd.DataFrame, column: str) -> pd.Series:
    table = table[[KEY, column, *RATE]].merge(fx, on=RATE)
    return (table[column] * table.usd_rate).groupby(table[KEY]).sum()


metrics = customers[customers.customer_id == customers[KEY]].set_index(KEY)[["name", "region"]]
metrics["order_count"] = included.groupby(KEY).size()
metrics["gross"] = usd(payments, "amount")
metrics["refund"] = usd(refunds, "refund_amount")
metrics["chargeback"] = usd(chargebacks[lost], "amount")
metrics = metrics.fillna(0)
net = metrics["net"] = metrics.gross - metrics.refund - metrics.chargeback
metrics["segment"] = np.select([net >= 500, net >= 250, net > 0], ["platinum", "gold", "silver"], "dormant")
metrics.sort_index().to_csv(out / "customer_metrics.csv", float_format="%.2f")
metrics.groupby("region")[["gross", "net"]].sum().to_json(out / "region_summary.json")
audit = (
    duplicates,
    orphans,
    refunds[refunds[KEY].isna()].refund_id,
    chargebacks[lost].chargeback_id,
    chargebacks[~lost].chargeback_id,
)
(out / "proof.json").write_text(json.dumps([sorted(ids) for ids in audit]))
