"""Our six tables: their columns, the other names that those go by, and the status words that are familiar."""

from tieout.model.kinds import CHARGEBACK, ORDER_STATUSES, PAYMENT, REFUND, Kind
from tieout.reading.schema import Column, Schema
from tieout.settings import TableSettings

_ORDER = Column("order_id", "id", "order order_number order_no order_ref")
_CURRENCY = Column("currency", "currency", "currency_code ccy curr", filled=True)
_REVERSAL = Column("is_reversal", "flag", "reversal", required=False)
_WRITTEN_BY_IMPORT = "source_line"
IMPORT_COLUMNS = (  # Only `import` writes these.
    Column("is_processor_record", "flag", required=False),
    Column("processor_settled_amount", "amount", required=False, currency="processor_settled_currency"),
    Column("processor_settled_currency", "currency", required=False),
)


def _statuses(kind: Kind) -> tuple[str, ...]:
    return tuple(filter(None, kind.statuses))


def _date(noun: str) -> Column:
    names = f"{noun}_date {noun}_at created created_at created_on created_date created_utc date_utc day timestamp"
    others = "datetime transaction_date posted_at posting_date processed_at"
    own = {"payment": "paid_at paid_on captured_at", "refund": "refunded_at refunded_on"}.get(noun, "disputed_at")
    return Column("date", "date", f"{names} {others} {own}", required=False)


CUSTOMERS = Schema(
    "customers",
    (
        Column("customer_id", "id", "id customer_number customer_no client_id", filled=True),
        Column("canonical_customer_id", "id", "canonical_id canonical_customer canonical", required=False),
        Column("name", "text", "customer_name client_name company_name company full_name"),
        Column("region", "text", "customer_region sales_region", required=False),
    ),
    own_output_mark=_WRITTEN_BY_IMPORT,
)
ORDERS = Schema(
    "orders",
    (
        Column("order_id", "id", f"id {_ORDER.other_names}", filled=True),
        Column("customer_id", "id", "customer customer_number customer_no client_id"),
        Column("order_status", "status", "status"),
        Column("order_amount", "amount", "amount order_total total", required=False),
        Column("currency", "currency", f"order_currency {_CURRENCY.other_names}", required=False),
        Column("placement_id", "id", "placement", required=False),
    ),
    ORDER_STATUSES,
    own_output_mark=_WRITTEN_BY_IMPORT,
)
PAYMENTS = Schema(
    PAYMENT.name,
    (
        Column("payment_id", "id", "id payment_number payment_no transaction_id", filled=True),
        _ORDER,
        Column("amount", "amount", "payment_amount", filled=True),
        _CURRENCY,
        Column("status", "status", "payment_status"),
        _date("payment"),
        *IMPORT_COLUMNS,
    ),
    _statuses(PAYMENT),
    own_output_mark=_WRITTEN_BY_IMPORT,
)
REFUNDS = Schema(
    REFUND.name,
    (
        Column("refund_id", "id", "id refund_number refund_no", filled=True),
        _ORDER,
        Column("refund_amount", "amount", "amount amount_refunded refunded_amount", filled=True),
        _CURRENCY,
        Column("status", "status", "refund_status refund_state", required=False),
        _REVERSAL,
        _date("refund"),
        *IMPORT_COLUMNS,
    ),
    _statuses(REFUND),
    own_output_mark=_WRITTEN_BY_IMPORT,
)
CHARGEBACKS = Schema(
    CHARGEBACK.name,
    (
        Column("chargeback_id", "id", "id dispute_id chargeback_number chargeback_no", filled=True),
        _ORDER,
        Column("amount", "amount", "chargeback_amount dispute_amount", filled=True),
        _CURRENCY,
        Column("status", "status", "chargeback_status dispute_status"),
        _REVERSAL,
        _date("chargeback"),
        *IMPORT_COLUMNS,
    ),
    _statuses(CHARGEBACK),
    own_output_mark=_WRITTEN_BY_IMPORT,
)

QUOTE_CURRENCIES = ("quote_currency", "quote", "target_currency")  # Beside a base: so many of these for one of that.
BARE_RATES = ("rate", "exchange_rate", "fx_rate")


def rate_title(base: str) -> str:
    """Our own name for a column of what one unit is worth in `base`."""
    return f"{base.lower()}_rate"


def multiplying_titles(base: str) -> tuple[str, ...]:
    return rate_title(base), f"rate_to_{base.lower()}", f"{base.lower()}_per_unit"


def dividing_titles(base: str) -> tuple[str, ...]:
    return f"per_{base.lower()}", f"units_per_{base.lower()}"


def rate_layouts(company: str, settings: TableSettings) -> list[Schema]:
    """The layouts of rates: ours, then the central bank's. Settings of `usd_rate` hold in any company's currency."""
    base = "USD" if rate_title("USD") in settings.columns | settings.defaults else company
    # The bank's table is known by one column that it must have. It has none for the euro.
    known_by = dict.fromkeys(["USD", "GBP" if company == "EUR" else company])
    return [_row_for_each_rate(base), *map(_column_for_each_currency, known_by)]


def _row_for_each_rate(base: str) -> Schema:
    """Our own layout of rates, in which the rate is the second column."""
    titles = [
        title for code in dict.fromkeys([base, "USD"]) for title in multiplying_titles(code) + dividing_titles(code)
    ]
    return Schema(
        "fx_rates",
        (
            Column("currency", "currency", " ".join(["code", _CURRENCY.other_names, *QUOTE_CURRENCIES]), filled=True),
            Column(rate_title(base), "rate", " ".join([*titles, *BARE_RATES])),
            Column("date", "date", "rate_date effective_date valid_from as_of as_of_date day", required=False),
            Column("units", "rate", "unit nominal", required=False),
            Column("base", "currency", "base_currency base_ccy base_code quote_currency to_currency", required=False),
        ),
    )


def _column_for_each_currency(known_by: str) -> Schema:
    columns = Column("date", "date", filled=True), Column(f"{known_by.lower()}_units", "rate", known_by.lower())
    return Schema("fx_rates", columns, wide_columns="[A-Za-z]{3}")


FX_RATES = _row_for_each_rate("USD")

MONEY_TABLES = (PAYMENTS, REFUNDS, CHARGEBACKS)
TABLES = (CUSTOMERS, ORDERS, *MONEY_TABLES, FX_RATES)
