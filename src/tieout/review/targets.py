"""What a decision could go to, likeliest first: open invoices, other ends, accounts, placements and customers."""

from collections.abc import Sequence
from typing import NamedTuple

from tieout.billing.bill_to_cash.summary import ROWS
from tieout.closing.files import AGED_DEBTORS, CUSTOMERS
from tieout.closing.saved_exceptions import SavedException
from tieout.engines.sql import literal, sql_file
from tieout.matching.cash_rows import DIGEST_OF_A_ROW
from tieout.model.decisions import ALLOCATE, LINK, PAIR, POST_TO, SAME_CUSTOMER
from tieout.model.roles import ROLES, account_name
from tieout.money import ZERO, amount_in
from tieout.review.source_lines import split_location
from tieout.review.tables.relations import Relations
from tieout.settings import Chart

_MOST = 200  # Any other can be typed.
_ROLES_TO_POST_TO = ("fees", "sales", "refunds", "chargebacks", "bad_debts", "exchange_differences", "other")


class Target(NamedTuple):
    value: str
    words: str


def targets_for(word: str, exception: SavedException, relations: Relations, chart: Chart) -> Sequence[Target]:
    size, month = literal(abs(exception.amount or ZERO)), relations.month
    if word == POST_TO:
        return accounts_to_post_to(chart)
    if word == PAIR:
        return _other_ends(exception, relations)
    if word == ALLOCATE:
        is_theirs = f"customer is distinct from {literal(exception.customer)}"
        columns, order = "invoice, concat_ws(', ', customer, owed || ' ' || currency || ' owed')", is_theirs
        rows = f"{relations.file(AGED_DEBTORS)} order by {order}, abs(abs(owed::decimal(38, 4)) - {size})"
    elif word == LINK and month.has(ROWS):
        is_theirs = f"client_name is distinct from {literal(exception.customer)}"
        columns = "placement_id, concat_ws(', ', client_name, 'fee ' || fee)"
        rows = f"{relations.file(ROWS)} where invoice_count = '0' order by {is_theirs}, placement_id"
    elif word == SAME_CUSTOMER:
        return customers_to_merge_with(relations)
    else:
        return []
    return list(map(Target._make, relations.engine.rows(f"select {columns} from {rows} limit {_MOST}")))


def customers_to_merge_with(relations: Relations) -> list[Target]:
    paying = f"select canonical_customer_id as customer, coalesce(name, '') as name from {relations.file(CUSTOMERS)}"
    owing = f"select customer, customer from {relations.file(AGED_DEBTORS)}"
    query = f"select customer, max(name) from ({paying} union all {owing}) group by 1 order by 2, 1 limit {_MOST}"
    return list(map(Target._make, relations.engine.rows(query)))


def accounts_to_post_to(chart: Chart) -> list[Target]:
    roles = [ROLES[name] for name in _ROLES_TO_POST_TO]
    return [Target(role.usual_name, account_name(chart, role, "").removeprefix(role.usual_name)) for role in roles]


def _other_ends(exception: SavedException, relations: Relations) -> list[Target]:
    file, line = split_location(exception.at or "") or ("", 0)
    values = {"movements": relations.movements(), "digest": DIGEST_OF_A_ROW, "most": literal(_MOST)}
    query = sql_file(__package__, "tables/sql/other_ends", file=literal(file), line=literal(line), **values)
    return [
        Target(key, f"{amount_in(abs(amount), currency)} on {day}, {account}: {words}")
        for key, day, amount, currency, account, words in relations.engine.rows(query)
    ]
