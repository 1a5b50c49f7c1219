"""Rows of a processor's export that move its balance, and that a person should look at."""

from collections.abc import Iterator

from tieout.cash.amounts import amount_in
from tieout.cash.proofs import Finding, disagreement
from tieout.engines import Engine
from tieout.engines.sql import literal
from tieout.errors import shown
from tieout.ledger.cash_kinds import UNKNOWN
from tieout.ledger.period import Period


def odd_rows(engine: Engine, period: Period) -> Iterator[Finding]:
    in_period = f"account_day between {literal(period.first_or_min)} and {literal(period.last_or_max)}"
    query = f"select account, id, currency, file || ':' || line, net, {{}} from cash where {in_period} and {{}}"
    for account, id_, currency, at, net, text in engine.rows(query.format("text", f"kind = {literal(UNKNOWN.name)}")):
        what = f"A row of an unknown kind ({shown(text)}) moved {account} by {amount_in(net, currency)}. "
        what += "It is no revenue, and is posted to suspense."
        action = "Find out what it is, and move it out of suspense. At PayPal, the setting `types` can name its kind."
        yield Finding("unknown_kind", (account, id_), what, action, net, currency, at)
    for account, id_, currency, at, net, stated in engine.rows(query.format("stated_net", "stated_net <> net")):
        what = f"The net of this row is not its gross after its fee. {disagreement(stated, net, currency)}."
        yield Finding("net_differs", (account, id_), what, "Download it again, unedited.", stated - net, currency, at)
