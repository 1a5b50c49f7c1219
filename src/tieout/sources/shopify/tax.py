"""What Shopify's orders say of their tax and their lines, from which the books split the money that pays them."""

from tieout.sources.exports.layout import optional

_TAXES = [f"tax_{number}" for number in range(1, 6)]
_REFERENCES = "payment_reference", "payment_id", "payment_references"

COLUMNS = (
    optional("shipping_country", "text"),
    *(optional(name, "text") for name in _REFERENCES),
    *(optional(f"{tax}_name", "text") for tax in _TAXES),
    *(optional(f"{tax}_value", "amount") for tax in _TAXES),
    optional("lineitem_name", "text"),
    *(optional(f"lineitem_{name}", "amount") for name in ("quantity", "price", "discount")),
)

# A name such as "DE MwSt 19%" says whose tax it is. One such as "CA State Tax" does not.
_TAX_COUNTRY = r"""
coalesce(
    nullif(regexp_extract(tax_1_name, '^([A-Z]{2})\pZ(?i:VAT|MwSt|USt|TVA|IVA|BTW|Moms)', 1), ''),
    shipping_country,
    billing_country
)
"""
_RATE = r"nullif(try_cast(replace(regexp_extract({}, '(\d+([.,]\d+)?)\pZ?%', 1), ',', '.') as decimal(9, 4)), 0)"
_TAX_LINES = ", ".join(f"{{'rate': {_RATE.format(f'{tax}_name')}, 'amount': {tax}_value}}" for tax in _TAXES)
_NAMED_TAXES = f"list_filter([{_TAX_LINES}], lambda levy: levy.amount > 0 and levy.rate is not null)"
_KNOWN_AS = f"""
list_distinct(list_transform(
    [name] || regexp_extract_all(concat_ws(' ', {", ".join(_REFERENCES)}), '[^ +,]+'),
    lambda word: ltrim(lower(word), '#')
))
"""

OF_AN_ORDER = {
    "tax": "taxes",
    "tax_country": _TAX_COUNTRY,
    "tax_lines": f"if(has_tax_1_name, {_NAMED_TAXES}, null)",
    "known_as": _KNOWN_AS,
    "lines": "lines",
}
"""SQL for these columns of an order, on the rows of `orders_with_lines.sql`."""
