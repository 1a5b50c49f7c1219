"""The chart of accounts as a form: a field for each account that the books post to."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from tieout.errors import Problem
from tieout.model.roles import ROLES
from tieout.review.coverage import Coverage
from tieout.review.settings_file import KeyPath
from tieout.settings import Chart

_GROUPS = {
    "Sales": {
        "sales": "Sales",
        "refunds": "Refunds",
        "chargebacks": "Chargebacks",
        "fees": "Payment fees",
        "tax": "Sales tax or VAT",
        "gift_cards": "Gift cards not yet spent",
        "deferred": "Deferred revenue",
    },
    "Money on its way": {"in_transit": "Payouts in transit", "reserves": "Reserves held by processors"},
    "Invoices": {
        "receivables": "Accounts receivable",
        "holding": "Takings to apply to invoices",
        "unapplied": "Unapplied cash",
        "bad_debts": "Bad debts",
        "stripe_receivables": "Owed on Stripe's invoices",
        "stripe_credit": "Customers' credit at Stripe",
    },
    "The rest": {
        "exchange_differences": "Exchange differences",
        "purchases": "Purchases from a processor's balance",
        "suspense": "Suspense",
        "other": "Other bank lines",
        "opening": "Opening balances",
        "no_tax_rate": "Xero's name for the rate with no tax",
    },
}
_OF_PROFIT_AND_LOSS = ("sales", "refunds", "chargebacks", "fees", "bad_debts", "exchange_differences")
_OF_THE_BALANCE_SHEET = (
    "bank", "clearing", "in_transit", "reserves", "receivables", "stripe_receivables", "stripe_credit", "holding",
    "unapplied",
)  # fmt: skip


class ChartField(NamedTuple):
    group: str
    label: str
    setting: str
    account: str  # The bank account or the processor, for a setting that has one name for each.
    given: str
    usual: str
    hint: str = ""

    @property
    def name(self) -> str:
        return f"{self.setting}:{self.account}" if self.account else self.setting


def chart_fields(chart: Chart, accounts: Sequence[Coverage]) -> list[ChartField]:
    fields = []
    for setting, is_bank, label in ("bank", True, "{}"), ("clearing", False, "{}, clearing"):
        given = getattr(chart, setting)
        known = [account.account for account in accounts if account.is_bank == is_bank]
        for name in dict.fromkeys([*known, *(given if isinstance(given, dict) else ())]):
            code = given.get(name) if isinstance(given, dict) else given
            usual = ROLES[setting].usual_name.format(account=name)
            field = ChartField("Banks and processors", label.format(name), setting, name, _text(code), usual)
            fields.append(field._replace(hint=_of_its_currencies(name, accounts) if is_bank else ""))
    for group, labels in _GROUPS.items():
        for setting, label in labels.items():
            usual = ROLES[setting].usual_name if setting in ROLES else ""
            fields.append(ChartField(group, label, setting, "", _text(getattr(chart, setting)), usual))
    return fields


def chart_changes(fields: Sequence[ChartField], typed: Mapping[str, str]) -> dict[KeyPath, object]:
    """A setting whose fields are as they were is left as it is written."""
    changes: dict[KeyPath, object] = {}
    for setting, group in groupby(fields, lambda field: field.setting):
        its_fields = list(group)
        if any(typed[field.name] != field.given for field in its_fields):
            by_account = {field.account: typed[field.name] for field in its_fields if typed[field.name]}
            changes["accounts", setting] = by_account.get("") or by_account or None
    return changes


def codes_of_both_kinds(fields: Sequence[ChartField], typed: Mapping[str, str]) -> Iterator[Problem]:
    """Money and debts are in no account of profit and loss. A firm may well leave tax or gift cards in its sales."""
    of_profit = {typed[field.name].casefold(): field for field in fields if field.setting in _OF_PROFIT_AND_LOSS}
    for field in fields:
        other = typed[field.name] and of_profit.get(typed[field.name].casefold())
        if other and field.setting in _OF_THE_BALANCE_SHEET:
            remedy = "This is a balance, and needs an account of its own."
            yield Problem(field.name, f"is the account of {other.label} too", remedy, field.name)


def changed_since_signing(signed: Chart, today: Chart) -> list[str]:
    """Each account that had a name or a code, and has another now."""
    now = {field.name: field.given for field in chart_fields(today, ())}
    return [
        f"{field.label} was {field.given}, and is {now[field.name]}"
        for field in chart_fields(signed, ())
        if field.given and now.get(field.name, "") not in ("", field.given)
    ]


def _of_its_currencies(name: str, accounts: Sequence[Coverage]) -> str:
    codes = [account.currency for account in accounts if account.account == name]
    return f"It has {' and '.join(codes)}. If those are accounts apart, name each under Downloads." if codes[1:] else ""


def _text(given: object) -> str:
    return "" if given is None else str(given)
