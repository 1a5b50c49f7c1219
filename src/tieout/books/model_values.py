"""The model's roles and kinds, as the `$names` by which the SQL of the books knows them."""

from tieout.engines.sql import literal, literals, lookup
from tieout.model.cash_kinds import CASH_KINDS
from tieout.model.kinds import CHARGEBACK
from tieout.model.roles import EARNED_ROLES, ROLES

CATCH_UP = "catchup"
"""The journal of the rules in `sql/catch_up`."""

DEFERRAL = "deferral"
"""The journal that defers the package's invoices."""

WRITE_OFFS = "writeoff"
"""The journal of the invoices that are written off."""
_EARNED_STEPS = {
    "tax": "Tax",
    "gift_cards": "Gift cards sold, less those spent",
    "receivables": "Invoiced, less what was paid",
    "stripe_receivables": "Invoiced, less what was paid",
    "stripe_credit": "Customers' credit",
    "unapplied": "Cash on no invoice",
    "takings": "Cash on no invoice",
    "deferred": "Deferred revenue",
    "bad_debts": "Written off",
    "exchange_differences": "Exchange differences",
    "bank": "Paid at the bank, outside Stripe",
    "suspense": "In suspense",
}
"""For each role, its step in the bridge from cash collected to earned, in their order."""

_ROLES_OF_SELLING = (*EARNED_ROLES, "deferred", "gift_cards", "receivables", "stripe_receivables", "stripe_credit")
_CARRIED_ROLES = ("receivables", "unapplied", "in_transit", "timing", "reserves")
# The others open from the files, or at nothing.
_ROLES_OPENED_BY_CATCH_UP = ("gift_cards", "deferred", "stripe_receivables", "stripe_credit")

_COMPARED_RULES = (
    "bank_lines",
    "invoices",
    "invoice_payments",
    "cleared_in_package",
    "advances",
    "rate_changes",
    "opening_debts",
    "decided_pairs",
)
IS_COMPARED = f"(rule in {literals(_COMPARED_RULES)} or (rule = 'takings' and credit = 'unapplied'))"
"""SQL for the pairs that are held against the signed ones. A processor's others catch up through `prior_entries`."""


def values_of_the_model() -> dict[str, str]:
    """SQL for the `$names` that are the same in every run."""
    by_account = [name for name, role in ROLES.items() if role.kept_by == "account"]
    return {
        "kind_title": lookup("kind", {name: kind.title for name, kind in CASH_KINDS.items()}),
        "kind_order": lookup("kind", {name: number for number, name in enumerate(CASH_KINDS)}),
        "roles_kept_by_account": literals(by_account),
        "roles_kept_by_currency": literals(
            name for name, role in ROLES.items() if role.kept_by in ("currency", "account")
        ),
        "carried_roles": literals(_CARRIED_ROLES),
        "roles_opened_by_catch_up": literals(_ROLES_OPENED_BY_CATCH_UP),
        "catch_up_journal": literal(CATCH_UP),
        "deferral_journal": literal(DEFERRAL),
        "disputed_kinds": literals([CHARGEBACK.name]),
        "earned_roles": literals(EARNED_ROLES),
        "roles_of_selling": literals(_ROLES_OF_SELLING),
        "earned_step_title": lookup("role", _EARNED_STEPS, "'Other accounts'"),
        "earned_step_order": lookup("role", {role: place for place, role in enumerate(_EARNED_STEPS, 1)}, "50"),
        "is_compared": IS_COMPARED,
        "posting": "null",
    }
