"""What the key of a doubt about a file is made from. FROZEN: change no character of these sentences.

Keys were first released as digests of the warnings' own words, and people have stored decisions on those keys. So the
sentences of that release are kept here, only to make keys. Nobody is shown them. A new doubt needs no sentence.
"""

import re
from collections.abc import Sequence
from string import Formatter
from typing import Any

from tieout.doubts import Doubt
from tieout.errors import shown
from tieout.model.kinds import PAYMENT
from tieout.settings import as_toml

_ACCOUNT = "In tieout.toml, under [sources.{file:toml}], put: account = "
_OF_ITS_OWN = f"give one an account of its own. {_ACCOUNT}"
_ALIKE = (
    "{first_file} and {second_file} have lines of the same days and amounts, and each is counted, as they are of the "
    "accounts {first:shown} and {second:shown}. If those are one account, "
)
_LACKS = (
    "{lacking} covers the day but lacks the line of {amount} {currency} on {day} ({at}){more:more_lines}. The lines "
    "of both files are counted. "
)
_RATES = "In tieout.toml, under [fx_rates], put: {setting} = "
_SHOP_ORDERS = "Orders worth {{total}} {}. Add Shopify's transactions export."

SENTENCES = {
    "accounts_alike": _ALIKE + "remove one of the files",
    "accounts_alike_unnamed": _ALIKE + "say so. " + _ACCOUNT + "{account:toml}",
    "bank_line_missing": _LACKS + "Check which file is right.",
    "bank_line_missing_unnamed": _LACKS + f'If the files are of two accounts, say so. {_ACCOUNT}"a name of its own"',
    "balance_of_no_account": "{file} states a balance for {account:shown}, of which there is no download."
    "{accounts:known_accounts}",
    "ofx_unsigned": "{file} gives no amount a sign, so its debits, cheques and fees are taken as money out.",
    "invoices_to_import": "{file} is a file to import into an accounting package, so its invoices are not counted. "
    "Import it, export the invoices from the package, and put that export in its place.",
    "invoice_type_unfamiliar": "{file}: rows of the type '{type}' are not read as invoices.",
    "invoice_status_unfamiliar": "{file}: invoices with the unfamiliar status '{status}' are taken to be owed.",
    "invoice_no_longer_paid": "{paid_in} shows more paid on invoice {number} than {file}, which has later invoices. "
    "It is taken as paid. If a payment was taken off it, remove {paid_in}.",
    "hidden_sheet": "{file}: sheet {sheet:shown} was read, and not the hidden sheet {hidden:shown}. If that is right, "
    "delete the hidden one.",
    "hidden_rows": "{file} has {count:,} hidden or filtered row{count:s} ({lines}), read like any other. Unhide those "
    "that belong, and delete the rest.",
    "hidden_column": "{file}: the hidden column {title:shown} was read as {column}. Unhide it, and check that it is "
    "the right one.",
    "rival_column": "{file}: {taken:shown} was read, and not {rival:shown}. In tieout.toml, under [{table}], put: "
    "columns = {columns:toml} (or {taken:shown}) to choose",
    "table_sheet_hidden": "{file}[{sheet}] is hidden, and was not read. If it holds {table}, unhide it.",
    "table_part_unread": "{file} was not read. If it holds {table}, put the parts in a folder {table}/, or set `file`.",
    "minor_units_disputed": "The minor units of {table} were read by ISO 4217, from which some processors differ: "
    "{decimals:both_decimals}. In tieout.toml, under [{table}], put: minor_units = {setting:toml} with the decimals "
    "that your processor uses",
    "no_canonical_customer_id": "{file} has no canonical_customer_id column, so there are no aliases.",
    "no_region": "{file} has no region column, so the region is Unknown.",
    "rates_lack_currency": "{file} has no column {currency}, so none of its rates can be used.",
    "rates_upside_down": "{at}: column {title:one_line}: one {currency} would be worth {worth} {company}, so the rates "
    "look the other way round. " + _RATES + "{divides:opposite} (or {divides:toml}, if that is right)",
    "rates_direction_assumed": "{file}: {title:shown} was taken as {way}. " + _RATES + "{divides:toml} to confirm it"
    "{if_other_base}",
    "import_in_other_currency": "These tables were imported for a company that reports in {imported_in}, so some rows "
    "have what was settled in place of what was charged. Import them again, now that the currency is {currency}.",
    "import_edited": "{file} was edited or replaced after the import, so these figures do not come from the exports "
    "alone.",
    "import_replaced_edits": "{file} had edits, which no longer count. It is kept as {copy}.",
    "import_warned": "{sentence}",
    "kind_unfamiliar": "The import left rows of the unfamiliar kind {kind:shown}. Check that they are not revenue.",
    "no_row_in_common": "{file} and {other} cover the same days, but share no row. If these are two accounts, "
    f'{_OF_ITS_OWN}"second-account" (and likewise for its other files).',
    "same_orders_paid": "{file} and {other} have other payments for the same orders. If these are two shops, "
    f'{_OF_ITS_OWN}"second-shop" (and likewise for its other files).',
    "paypal_not_completed": "PayPal's rows of {total} are pending or denied, and count though they may have moved no "
    "money. Download them with the column Balance Impact.",
    "stripe_balance_no_fee": "{file} has no column fee, so its fees are missing. Export it with that.",
    "stripe_payments_no_fee": "{file} has no Fee column, so its fees are missing. Export it with all columns.",
    "stripe_no_amount_refunded": "{file} has no Amount Refunded column, so partial refunds are missing.",
    "stripe_refunds_no_amount": "{file} has partial refunds with no amount, which are not deducted.",
    "stripe_no_dispute_status": "{file} has no Dispute Status column, so no chargeback in it is deducted.",
    "stripe_dispute_currency": "{at}: the disputed amount {amount} was taken to be in {currency}. Check it against "
    "Stripe.",
    "stripe_days_uncovered": "Stripe's payments export has {kind} of {total} on days that its balance export does not "
    "cover. They are not {kind:verb}: export the balance for those days too.",
    "stripe_balance_short": "On the days that both cover, Stripe's payments export has {total} more of {kind} than its "
    "balance export. That is not {kind:verb}: check that both are of one account, and unfiltered.",
    "shop_no_gateway_column": "{file} has no Gateway column, so gift cards and test orders in it are counted as cash.",
    "shop_orders_missing": "Transactions of {total} are on orders that the orders export lacks. They count, with no "
    "customer: export orders from further back.",
    "shop_transactions_missing": "The transactions lack the {kind} of orders worth {total}, such as {example}.",
    "shop_refunds_short": "The transactions lack {total} of the refunds that orders state, such as {example}.",
    "shop_refunds_no_amount": _SHOP_ORDERS.format("lack the amount of their refunds"),
    "shop_partly_paid": _SHOP_ORDERS.format("are partly paid, but count in full"),
    "shop_several_methods": _SHOP_ORDERS.format("were paid in several ways, perhaps not all cash"),
    "shop_gateway_unknown": "The shop does not say which gateway took {total}, so that may be counted again from the "
    "processor's export. Add Shopify's transactions export, with its Gateway column.",
    "shop_refunds_undated": "The shop does not say when it refunded {total}, so that may be deducted again from the "
    "processor's export. Add Shopify's transactions export.",
    "shop_differs": "On the days that both cover, the shop has {kind} of {in_shop} {currency} through {processor}, and "
    "the export of {processor} has {in_export} {currency}. That export's figure is the one {kind:verb}.",
}


def identity_of(doubt: Doubt, files: Sequence[str]) -> str:
    """What the doubt's key is a digest of. No key may rest on a file's name or a line, so those are taken out."""
    text = released_sentence(doubt) or f"{doubt.code} {as_toml(dict(sorted(doubt.facts.items())))}"
    for name in sorted(files, key=len, reverse=True):
        text = re.sub(f"{re.escape(name)}(:[0-9]+)?", "", text)
    return text


def released_sentence(doubt: Doubt) -> str | None:
    facts = doubt.facts
    if doubt.code == "table_unread":
        return _table_unread(facts)
    if doubt.code == "rates_direction_assumed":
        base = " or ".join(facts["bases"])
        way = f"units for one {base}" if facts["divides"] else f"{base} for one unit"
        if_other_base = "" if facts["has_usual_base"] else f", or true if it is units for one {base}"
        facts = facts | {"way": way, "if_other_base": if_other_base}
    return _Spelling().format(SENTENCES[doubt.code], **facts) if doubt.code in SENTENCES else None


class _Spelling(Formatter):
    """How the sentences spelt their facts."""

    def format_field(self, value: Any, format_spec: str) -> str:
        match format_spec:
            case "shown":
                return shown(value)
            case "toml":
                return as_toml(value)
            case "opposite":
                return as_toml(not value)
            case "one_line":
                return str(value).replace("\n", "\\n")
            case "s":
                return "" if value == 1 else "s"
            case "verb":
                return "counted" if value == PAYMENT.name else "deducted"
            case "more_lines":
                return f", and {value:,} more line{'' if value == 1 else 's'}" if value else ""
            case "known_accounts":
                return f" The accounts are {', '.join(value)}." if value else ""
            case "both_decimals":
                return ", ".join(f"{code} with {usual} decimals (or {other})" for code, usual, other in value)
        return format(value, format_spec)


def _table_unread(facts: dict[str, Any]) -> str:
    table, (first, *others) = facts["table"], facts["lookalikes"]
    text = ", ".join(shown(label) + " (hidden)" * (label in facts["hidden"]) for label in [first, *others[:4]])
    text += f" and {len(others) - 4:,} more" if len(others) > 4 else ""
    text = f"No {table} table was read, but {text} {'look' if others else 'looks'} like it. "
    text += "To read it, remove absent = true. " if facts["is_absent"] else ""
    text += f"If they are parts of one table, put them in a folder {table}/. " if others else ""
    if not facts["is_readable"] or facts["file"].lower().endswith((".xls", ".xlsm")):
        return f"{text}tieout does not read that kind of file: save it as {table}.csv or {table}.xlsx"
    text += f"If {shown(first) if others else 'that'} is the whole table, name it. "
    text += f"In tieout.toml, under [{table}], put: file = {as_toml(facts['file'])}"
    return text + (f" and on the next line: sheet = {as_toml(facts['sheet'])}" if facts["sheet"] else "")
