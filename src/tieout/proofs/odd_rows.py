"""Rows of a processor's export that move its balance, and that go to suspense or do not add up."""

from collections.abc import Iterator

from tieout.books.build import Books
from tieout.engines.sql import literal, literals
from tieout.errors import shown
from tieout.model.cash_kinds import SENT_TO_OTHERS, UNKNOWN
from tieout.model.decisions import ACCEPT, POST_TO
from tieout.model.exceptions import ExceptionKind, ExceptionRecord
from tieout.model.proofs import disagreement
from tieout.money import amount_in

UNKNOWN_KIND = ExceptionKind("unknown_kind", "Unknown kind of transaction", (POST_TO, ACCEPT))
SENT_AWAY = ExceptionKind("sent_to_others", "Sent to someone else", (POST_TO, ACCEPT))
NET_DIFFERS = ExceptionKind("net_differs", "Transaction does not add up")


def prove(books: Books) -> Iterator[ExceptionRecord]:
    # A row that came late for a signed period is posted in this one.
    query = f"""
        select account, id, currency, file || ':' || line, net, stated_net, kind, type, text,
            account_day between {literal(books.period.first_or_min)} and {literal(books.period.last_or_max)} as is_own,
            suspended.is_posted is not null as is_in_suspense
        from (from cash where kind in {literals([UNKNOWN.name, SENT_TO_OTHERS.name])} or stated_net <> net)
        left join (
            select distinct account, id, true as is_posted from posting_pairs where 'suspense' in (debit, credit)
        ) as suspended using (account, id)
        where is_own or is_in_suspense
    """
    for account, id_, currency, at, net, stated, kind, type_, text, is_own, is_in_suspense in books.engine.rows(query):
        about = {"facts": (account, id_), "currency": currency, "at": at}
        if kind == SENT_TO_OTHERS.name and is_in_suspense:
            what = f"{amount_in(abs(net), currency)} {'went from' if net < 0 else 'came back to'} {account} in a "
            what += f"transfer with someone else, such as a seller. Its kind is {shown(type_ or kind)}. "
            what += "No bank line will show it, and it is in suspense."
            action = "Post it to the right account. You can have every transaction of its kind posted there."
            yield ExceptionRecord(kind=SENT_AWAY, what=what, action=action, amount=net, **about)
        if kind == UNKNOWN.name:
            what = f"A transaction of an unknown kind ({shown(text)}) changed the balance of {account} by "
            what += f"{amount_in(net, currency)}. It is not counted as revenue, and is in suspense."
            action = (
                "Find out what it is, and post it to the right account. You can have every transaction of its kind "
                "posted there. For PayPal, the setting `types` can also name its kind."
            )
            yield ExceptionRecord(kind=UNKNOWN_KIND, what=what, action=action, amount=net, **about)
        if is_own and stated is not None and stated != net:
            what = f"This transaction's net is not its gross less its fee. {disagreement(stated, net, currency)}."
            action = "Download it again, unedited."
            yield ExceptionRecord(kind=NET_DIFFERS, what=what, action=action, amount=stated - net, **about)
