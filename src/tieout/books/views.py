"""The views of the postings that outputs show: the balances and the bridges."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.books.invoicing import has_invoicing
from tieout.books.runner import Runner
from tieout.engines.sql import literal
from tieout.model.roles import ROLES, Role
from tieout.money import Currency, amount_in


class AccountBalance(NamedTuple):
    """A row of `account_balances`. Debits are positive."""

    role: Role
    holder: str  # The bank account or the processor, for a role that is kept by account.
    kept_in: str
    opening: Decimal | None
    debits: Decimal | None
    credits: Decimal | None
    closing: Decimal | None
    own_closing: Decimal | None
    stated: Decimal | None

    @property
    def movement(self) -> Decimal | None:
        return None if self.debits is None or self.credits is None else self.debits - self.credits

    @property
    def selector(self) -> dict[str, object]:
        """The columns of `postings` that pick out its own."""
        return {"role": self.role.name, "holder": self.holder, "kept_in": self.kept_in}


class BridgeStep(NamedTuple):
    label: str
    amount: Decimal
    is_subtotal: bool


class EarnedStep(NamedTuple):
    label: str
    amount: Decimal | None  # None for want of a rate.


def read_balances(runner: Runner) -> list[AccountBalance]:
    balances = [
        AccountBalance(ROLES[role], *cells) for role, *cells in runner.engine.rows(runner.query("account_balances"))
    ]
    return sorted(balances, key=lambda balance: (list(ROLES).index(balance.role.name), balance.holder, balance.kept_in))


def read_bridge(runner: Runner) -> list[BridgeStep]:
    runner.build("bridge")
    query = "select label, amount, is_subtotal from bridge order by place, label"
    return list(map(BridgeStep._make, runner.engine.rows(query)))


def read_earned_bridge(runner: Runner, currency: Currency) -> list[EarnedStep]:
    """The cash collected, each step that is added to it, and what is earned."""
    runner.build("earned_bridge")
    steps = runner.engine.rows("select label, amount from earned_bridge order by place")
    return [EarnedStep(label, None if amount is None else currency.rounded(amount)) for label, amount in steps]


def notes_on_deferral(runner: Runner, last_day: date, currency: str) -> Iterator[str]:
    """Only a trial balance that opens the account can part it from the schedule."""
    if has_invoicing(runner):
        to_earn = f"(select coalesce(sum(earned), 0) from schedule where starts > {literal(last_day)})"
        (apart,) = runner.engine.one_row(f"select -sum(value) - {to_earn} from postings where role = 'deferred'")
        if apart:
            yield (
                f"Deferred revenue is {amount_in(abs(apart), currency)} {'more' if apart > 0 else 'less'} than its "
                "schedule, since the ledger opened with that. No journal here releases the difference."
            )
