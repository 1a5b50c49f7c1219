"""Hand over a processor's export in which each row moved its balance once."""

from tieout.engines.sql import literal, literals, lookup
from tieout.ledger.cash_kinds import CASH_KINDS, UNKNOWN
from tieout.ledger.kinds import KINDS, PAYMENT
from tieout.sources.intake import Intake

IS_REVENUE = f"kind in {literals(KINDS)}"
IS_FIRST_OF_ITS_ORDER = f"""
row_number() over (partition by order_id order by kind <> {literal(PAYMENT.name)}, row_order) = 1
"""


def hand_over(intake: Intake, rows: str, processor: str, **cash_columns: str) -> None:
    """`rows` names a table with the processor's own `type`, and with these as `Intake.add_cash` has them: `kind`, `id`,
    `date`, `amount`, `fee`, `net` and `currency`. A row of revenue also has its `order_id` and its `tax`.
    """
    is_payment = f"kind = {literal(PAYMENT.name)}"
    intake.add_movements(
        f"{rows} where {IS_REVENUE}",
        kind="kind",
        id="id",
        order_id="order_id",
        amount=f"if({is_payment}, amount, abs(amount))",
        currency="currency",
        status=lookup("kind", {name: kind.statuses[0] for name, kind in KINDS.items()}),
        date="date",
        is_reversal=f"not {is_payment} and amount > 0",
        tax="abs(tax)",
    )
    if intake.keeps_cash:
        columns = {name: name for name in ("kind", "id", "date", "amount", "fee", "currency")}
        intake.add_cash(rows, stated_net="net", **columns, **cash_columns)
        return
    fees = literal(f"the fees of {processor} on these rows")
    intake.leave(f"{rows} where fee <> 0", reason=fees, amount="fee", currency="currency")
    money, is_unknown = {"amount": "amount", "currency": "currency"}, f"kind = {literal(UNKNOWN.name)}"
    title = lookup("kind", {name: kind.title.lower() for name, kind in CASH_KINDS.items()})
    intake.leave(f"{rows} where not ({IS_REVENUE} or {is_unknown})", reason=title, **money)
    intake.leave_unfamiliar(f"{rows} where {is_unknown}", reason="type", **money)
