"""The decision `post to`, which sends an exception's money to an account."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from tieout.books.all_sources import AllSources
from tieout.books.invoicing import has_invoicing
from tieout.books.loose_ends import LooseEnds
from tieout.books.payouts import Payout
from tieout.books.stripe_invoices import unexplained_sums
from tieout.engines import Engine
from tieout.errors import InputError, shown
from tieout.matching.receipts.words import as_whole_words, plain
from tieout.matching.sales_ledger import SalesLedger
from tieout.model.cash_kinds import PAYOUT
from tieout.model.decisions import POST_TO, Decision
from tieout.model.documents import Invoice
from tieout.model.keys import digest_in, digest_of
from tieout.model.period import period_named
from tieout.model.roles import role_called
from tieout.settings import Chart

_PROVED_ROLES = ("bank", "clearing", "in_transit", "receivables", "unapplied", "holding", "deferred")
_COLUMNS = dict.fromkeys(["kind", "account", "id", "stands_in", "decision"], "varchar")
_ACCOUNTS = dict.fromkeys(["decision", "role", "named"], "varchar")


class LooseMoney(NamedTuple):
    """Money that no rule has found an account for. A row of `loose_money`."""

    kind: str
    account: str
    id: str
    stands_in: str  # A role.
    digests: Sequence[str]  # Those of the keys that its exception may have.
    words: str
    type: str | None
    at: str


def account_of(decision: Decision, chart: Chart) -> tuple[str, str | None]:
    """The role that it posts to, and the account's name where that is none of ours."""
    if not (role := role_called(chart, decision.to)):
        return "decided", decision.to
    if role.key in _PROVED_ROLES:
        remedy = 'Name another account. "pair" moves money between your accounts, and "allocate" puts it on an invoice.'
        raise decision.refusal(f"{shown(decision.to)} is an account that only rows of files can move", remedy)
    return role.name, None


def redirect(sources: AllSources, payouts: Sequence[Payout], loose_ends: LooseEnds) -> dict[str, Decision]:
    """Make `redirections` and `decided_accounts`. Gives each sum's decision, by the digest in its exception's key."""
    decided, chart = sources.decisions.of(POST_TO), sources.space.settings.accounts
    by_digest = {digest_in(decision.key): decision for decision in decided}
    on_words = [decision for decision in decided if not digest_in(decision.key) and plain(decision.key)]
    rows, redirected = [], dict[str, Decision]()
    for loose in _loose_money(sources, payouts, loose_ends) if decided else ():
        by_key = [by_digest[digest] for digest in loose.digests if digest in by_digest]
        if decision := by_key[0] if by_key else _standing_decision(loose, on_words):
            sources.decisions.applied.add(decision)
            rows.append((loose.kind, loose.account, loose.id, loose.stands_in, decision.key))
            redirected |= dict.fromkeys(loose.digests, decision)
    accounts = [(decision.key, *account_of(decision, chart)) for decision in decided]
    sources.intake.engine.load_rows("decided_accounts", _ACCOUNTS, accounts)
    if rows or has_invoicing(sources.runner):
        sources.intake.engine.load_rows("redirections", _COLUMNS, rows)
    if not rows:
        sources.runner.provide_nothing(decided_pairs={"named": "varchar", "decision": "varchar"})
    return redirected


def without_those_posted_earlier(payouts: Sequence[Payout], redirected: Container[str], engine: Engine) -> list[Payout]:
    """A payout that a signed close sent to an account is no longer awaited, while that decision stays."""
    query = "select account, id from signed_pairs where rule = 'decided_pairs' group by all having sum(amount) <> 0"
    posted = set(engine.rows(query))
    return [
        payout
        for payout in payouts
        if (payout.sent.account, payout.sent.id) not in posted or payout.sent.digest not in redirected
    ]


def with_debts_paid_elsewhere(sales: SalesLedger, sources: AllSources) -> SalesLedger:
    """Clear what the package shows as paid with no money, where a decision on that exception says where it went."""
    by_period = {}
    for decision in sources.decisions.of(POST_TO):
        kind, _, rest = decision.key.partition("-")
        if kind == "debtors_differ":
            with suppress(InputError):
                by_period[decision] = period_named(rest.rpartition("-")[0])
    paid: dict[Invoice, Decision] = {}
    for invoice, position in sales.positions().items() if by_period else ():
        for decision, period in by_period.items():
            if digest_of([str(period), invoice.number], position.unseen, invoice.currency) == digest_in(decision.key):
                paid[invoice] = decision
    sources.decisions.applied.update(paid.values())
    return replace(sales, paid_elsewhere=paid)


def _loose_money(sources: AllSources, payouts: Sequence[Payout], loose_ends: LooseEnds) -> Iterator[LooseMoney]:
    engine = sources.intake.engine
    for kind, account, id_, role, amounts, currency, *described in list(
        engine.rows(sources.runner.query("loose_money"))
    ):
        digests = [digest_of((account, id_), amount, currency) for amount in amounts]
        yield LooseMoney(kind, account, id_, role, digests, *described)
    for sent in (payout.sent for payout in payouts if payout.status in ("missing", "unproved") or payout.is_lost):
        yield LooseMoney(PAYOUT.name, sent.account, sent.id, "in_transit", [sent.digest], "", None, sent.location)
    for unexplained in unexplained_sums(sources.runner):
        if not unexplained.charge:
            kind, account, id_ = unexplained[:3]
            digest = digest_of((kind, id_), unexplained.amount, unexplained.currency)
            yield LooseMoney(kind, account, id_, "suspense", [digest], "", None, unexplained.at)
    for row in loose_ends.overdue:
        digest = digest_of(row.identity, row.amount, row.currency)
        yield LooseMoney(row.kind, *row.identity, "in_transit", [digest], row.words, row.kind, row.at)


def _standing_decision(loose: LooseMoney, decisions: Sequence[Decision]) -> Decision | None:
    """One on its kind of row, or on words that it has."""
    fitting = [
        decision
        for decision in decisions
        if plain(decision.key) in (plain(loose.type or ""), plain(loose.kind))
        or as_whole_words(decision.key).search(plain(loose.words))
    ]
    for other in fitting[1:]:
        if other.to != fitting[0].to:
            found = f"{loose.at} fits both {shown(other.key)} and {shown(fitting[0].key)} ({fitting[0].at})"
            raise other.refusal(found, "Use words that tell the rows apart, or decide that row by its key.")
    return fitting[0] if fitting else None
