"""The tax codes that Xero has built in. They differ by edition, which the company's currency stands for."""

from decimal import Decimal

EDITIONS = {
    "GBP": {"0": "No VAT", "0.05": "5% (VAT on Income)", "0.20": "20% (VAT on Income)"},
    "AUD": {"0": "BAS Excluded", "0.10": "GST on Income"},
    "NZD": {"0": "No GST", "0.15": "15% GST on Income"},
    "SGD": {"0": "No Tax"},
    "ZAR": {"0": "No VAT", "0.15": "Standard Rate Sales"},
}
_OF_OTHER_EDITIONS = {"0": "Tax Exempt"}  # Their Tax on Sales is 0% until someone changes it.


def built_in_tax_code(currency: str, rate: Decimal) -> str | None:
    """That for sales at this rate, which is a fraction, if the edition has one."""
    codes = EDITIONS.get(currency.upper(), _OF_OTHER_EDITIONS)
    return next((code for its_rate, code in codes.items() if Decimal(its_rate) == rate), None)
