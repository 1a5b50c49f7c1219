"""The accounts of the books. Each has a role, and a usual name until [accounts] gives it another."""

from itertools import chain
from typing import Literal, NamedTuple

from tieout.settings import Chart


class Role(NamedTuple):
    name: str  # As the posting rules have it.
    usual_name: str  # {account} is the bank account or the processor.
    beancount_name: str
    kept_by: Literal["company", "currency", "account", "name"] = "company"  # It has one balance for each of these.
    part_of: str | None = None  # The role under which people see it, where it is only a part of that one.
    remark: str = ""  # What tells the part from the rest.

    @property
    def key(self) -> str:
        """Its name in balances.csv."""
        return self.part_of or self.name

    @property
    def title(self) -> str:
        """What it is called where no one account is meant."""
        return self.name.replace("_", " ").capitalize() if self.kept_by in ("account", "name") else self.usual_name

    @property
    def setting(self) -> str:
        """Its name under [accounts]. A part has its whole's, unless it is an account of its own in the package."""
        return self.name if self.name in Chart.__struct_fields__ else self.key


_ROLES = (
    Role("bank", "{account}", "Assets:Accounts", "account"),
    Role("clearing", "{account} clearing", "Assets:Accounts", "account"),
    # The books go by the company's days. What the processor's balance has on another day waits here for it.
    Role("timing", "{account} clearing", "Assets:Timing", "account", "clearing", " (timing)"),
    # A shop's takings on a gateway whose export we lack, and those of our own tables.
    Role("gateway", "{account} clearing", "Assets:Gateways", "account", "clearing", " (in no export)"),
    Role("in_transit", "Payouts in transit", "Assets:InTransit"),
    Role("reserves", "Processor reserves", "Assets:ProcessorReserves", "currency"),
    Role("receivables", "Accounts receivable", "Assets:Receivables", "currency"),
    # What is owed on Stripe's invoices. The package does not have those, so journals post to it.
    Role("stripe_receivables", "Stripe receivables", "Assets:StripeReceivables", "currency", "receivables"),
    Role("unapplied", "Unapplied cash", "Liabilities:UnappliedCash", "currency"),
    # A processor's takings that name no invoice, at a firm that invoices them all.
    Role("takings", "Unapplied cash", "Liabilities:UnappliedTakings", "currency", "unapplied", " (takings)"),
    # What Stripe will take off its customers' next invoices.
    Role("stripe_credit", "Stripe customer credit", "Liabilities:StripeCredit", "currency", "unapplied"),
    Role("deferred", "Deferred revenue", "Liabilities:DeferredRevenue"),
    Role("sales", "Sales", "Income:Sales"),
    Role("tax", "Sales tax", "Liabilities:SalesTax"),
    Role("gift_cards", "Gift cards", "Liabilities:GiftCards"),
    Role("refunds", "Refunds", "Income:Refunds"),
    Role("chargebacks", "Chargebacks", "Income:Chargebacks"),
    Role("bad_debts", "Bad debts", "Expenses:BadDebts"),
    Role("fees", "Payment fees", "Expenses:PaymentFees"),
    Role("purchases", "Suspense", "Expenses:Purchases"),
    Role("exchange_differences", "Exchange differences", "Expenses:ExchangeDifferences"),
    Role("other", "Other bank lines", "Equity:OtherBankLines"),
    Role("suspense", "Suspense", "Equity:Suspense"),
    Role("decided", "{account}", "Equity:Decided", "name"),  # An account of the firm's own that a decision names.
    Role("opening", "Opening balances", "Equity:OpeningBalances"),
    # Only a journal has this, in place of the debtors' accounts, to which a package lets no journal post.
    Role("holding", "Takings to apply to invoices", "Liabilities:Holding"),
)
ROLES = {role.name: role for role in _ROLES}
"""By name, in the order of balances.csv."""

EARNED_ROLES = ("sales", "refunds", "chargebacks")


def given_name(chart: Chart, role: Role, account: str) -> str | None:
    """The firm's own name or code for an account, if the settings have one."""
    given = account if role.kept_by == "name" else getattr(chart, role.setting)
    if given is None and role.key == "purchases":
        given = chart.suspense
    given = given.get(account) if isinstance(given, dict) else given
    return None if given is None else str(given)


def account_name(chart: Chart, role: Role, account: str) -> str:
    return given_name(chart, role, account) or role.usual_name.format(account=account)


def role_called(chart: Chart, name: str) -> Role | None:
    """The role that goes by that key, by that name or code in the settings, or by that usual name."""
    roles = [role for role in _ROLES if role.kept_by != "name"]
    wanted = name.casefold()
    by_key = (role for role in roles if role.setting == wanted.replace(" ", "_"))
    by_setting = (role for role in roles if wanted in given_names(getattr(chart, role.setting)))
    by_usual_name = (role for role in roles if role.usual_name.casefold() == wanted)
    return next(chain(by_key, by_setting, by_usual_name), None)


def given_names(given: object) -> list[str]:
    """All that one key of [accounts] has, in lower case."""
    names = given.values() if isinstance(given, dict) else [given]
    return [str(name).casefold() for name in names if name is not None]
