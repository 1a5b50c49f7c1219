"""The tables of single rows, which every figure opens to. Each row names its line in a download."""

from collections.abc import Mapping
from typing import NamedTuple

from tieout.closing.outputs.bank_lines import BANK_LINE_ORDER, BANK_LINES
from tieout.engines.sql import literal, literals, lookup
from tieout.model.cash_kinds import BANK_LINE, CASH_KINDS, PAYOUT
from tieout.model.kinds import COUNTED, KINDS
from tieout.model.roles import ROLES
from tieout.review.source_lines import split_location
from tieout.review.tables.listing import Column, Filter, Listing, Opens
from tieout.review.tables.relations import Relations

_AT = "file || ':' || line"
_SOURCE = Column("Source", _AT, "location")
_DATE = Column("Date", "day", "date")
_CURRENCY = Column("Currency", "currency")
_AMOUNT = Column("Amount", "amount", "money", in_currency="currency")
_KIND_TITLE = lookup("kind", {name: kind.title for name, kind in CASH_KINDS.items()}, "kind")
_REVENUE_KINDS = literals(name for name, kind in KINDS.items() if kind.total_column)
_ROLE_TITLES = {name: role.title for name, role in ROLES.items() if role.kept_by != "name"}


def transactions(relations: Relations, asked: Mapping[str, str]) -> Listing:
    rows = f"{relations.movements()} left join {relations.customer_names()} using (canonical_customer_id)"
    payout = "coalesce(paid_in, payout_id)"
    is_itself = f"kind = '{PAYOUT.name}' and payout_id is not distinct from paid_in"
    to_customer = Opens("transactions", {"customer": "canonical_customer_id"})
    # A receipt is here as its bank line and as the payment of its invoice, so not every sum would mean something.
    adds_up = bool(asked.keys() & {"kind", "payout", "counted", "moved"})
    columns = [
        _DATE,
        Column("Kind", _KIND_TITLE, is_on_phone=True),
        Column("Party", "coalesce(name, canonical_customer_id, party)", "name", to_customer),
        _AMOUNT._replace(is_totalled=adds_up, is_on_phone=True),
        _CURRENCY,
        _value(relations)._replace(is_totalled=adds_up, is_converted=True, is_on_phone=False),
        Column("Left out as", f"replace(nullif(disposition, '{COUNTED}'), '_', ' ')"),
        _SOURCE,
        Column("Account", "account"),
        Column("Id", f"if(kind = '{BANK_LINE.name}' or is_receipt, null, id)"),
        Column("Order", "order_id", opens=Opens("transactions", {"order": "order_id"})),
        Column("Payout", payout, opens=Opens("transactions", {"account": "account", "payout": payout})),
        Column("Customer's id", "if(name <> canonical_customer_id, canonical_customer_id, null)"),
        Column("Text", "nullif(concat_ws(' ', text, reference), '')", "prose"),
    ]
    filters = {
        "kind": Filter("kind"),
        "account": Filter("account"),
        "currency": Filter("currency"),
        "customer": Filter("canonical_customer_id", "Customer {}"),
        "order": Filter("order_id", "Order {}"),
        "payout": Filter(f"if({is_itself}, null, paid_in)", "In the payout {}"),
        "month": Filter("is_in_period", "In this month"),
        "counted": Filter(
            f"is_in_period and disposition = '{COUNTED}' and kind in {_REVENUE_KINDS}", "Counted in this month"
        ),
        "moved": Filter("if(moves_balance and is_in_accounts_period, if(amount < 0, 'out', 'in'), null)", "Money {}"),
        "at": Filter(_AT, "Line {}"),
    }
    note = "Every row that moves money, as it was read." + " Those of other months too." * relations.month.is_draft
    return Listing("Transactions", rows, columns, "day, account, file, line, kind = 'fees', id", note, filters)


def bank_lines(relations: Relations) -> Listing:
    relations.movements()
    relations.engine.create_view("posting_pairs", f"from {relations.pairs()}")
    columns = [
        _DATE,
        Column("Account", "account"),
        Column("Text", "text", "prose", is_on_phone=True),
        _AMOUNT._replace(is_totalled=True, is_on_phone=True),
        _CURRENCY,
        Column("Taken for", "taken_for", "prose"),
        _SOURCE,
    ]
    return Listing("Bank lines", f"({BANK_LINES})", columns, BANK_LINE_ORDER, "Those of this month.")


def postings(relations: Relations, asked: Mapping[str, str]) -> Listing:
    """The filter `behind` names a line of the journal or of the balances."""
    account = f"concat_ws(': ', {lookup('role', _ROLE_TITLES)}, nullif(holder, ''))"
    columns = [
        _DATE,
        Column("Account", account),
        Column("Description", "description", "prose", is_on_phone=True),
        _value(relations),
        _AMOUNT._replace(is_totalled="money_of" in asked, is_converted=True),
        _CURRENCY,
        _SOURCE,
        Column("Id", "if(role = 'bank' or journal is null and kind not in ('invoices', 'opening'), item, id)"),
        Column("Party", "party", "name"),
    ]
    side = "case when kind = 'opening' then 'opening' when value > 0 then 'debits' when value < 0 then 'credits' end"
    behind = asked.get("behind", "")
    known = {
        "behind": Filter(f"if({_is_behind(relations, behind)}, {literal(behind)}, null)", "Behind {}"),
        "side": Filter(side),
        "role": Filter("role"),
        "money_of": Filter("if(role in ('bank', 'clearing'), holder || ' ' || kept_in, null)"),
        "band": Filter("if(kind = 'opening', null, concat_ws(' ', country, tax_rate::double))", "Country and rate: {}"),
        "invoice": Filter("if(role in ('receivables', 'stripe_receivables'), item, null)", "Invoice {}"),
        "at": Filter(_AT, "Line {}"),
    }
    order = "day, file, line, description, id, is_debit_side desc, role, amount"
    return Listing("Postings", relations.postings(), columns, order, "Debits are positive.", known)


def parts_of_bridge(relations: Relations, title: str, step: str) -> Listing:
    columns = [
        _DATE,
        Column("Description", "description", "prose", is_on_phone=True),
        Column("Party", "party", "name"),
        _value(relations),
        _SOURCE,
        Column("Id", "id"),
    ]
    rows, note = relations.parts_of_bridge(step), "What each posting adds to this step."
    return Listing(title, rows, columns, "day, file, line, description, id, value", note, {"step": Filter("label")})


def _value(relations: Relations) -> Column:
    return Column(f"In {relations.month.currency.code}", "value", "money", is_totalled=True, is_on_phone=True)


def _is_behind(relations: Relations, at: str) -> str:
    """SQL for whether a posting is one of those that a line of a file adds up. The manifest says which they are."""
    file, line = split_location(at) or ("", 0)
    selectors = dict(enumerate(relations.month.manifest.details.get("postings_of_lines", {}).get(file, []), 2))
    conditions = [f'"{column}" = {literal(value)}' for column, value in selectors.get(line, {}).items()]
    return " and ".join(conditions) or "false"


class Way(NamedTuple):
    """Where a row's money went, or came from. Each part is None where there is none."""

    account: str
    payout: str | None
    payout_at: str | None
    bank_at: str | None
    other_end_at: str | None


def way_to_the_bank(relations: Relations, file: str, line: int) -> Way | None:
    is_its = f"file = {literal(file)} and line = {line}"
    is_other_end = "(ends.kind, ends.account, ends.id) = (its.paired_kind, its.paired_account, its.paired_id)"
    other_end = f"(select min(ends.file || ':' || ends.line) from {relations.movements()} as ends where {is_other_end})"
    rows = f"(from {relations.trails()} where {is_its}) as its order by kind = 'fees' limit 1"
    found = relations.engine.rows(f"select account, payout, payout_at, bank_at, {other_end} from {rows}")
    return next(map(Way._make, found), None)
