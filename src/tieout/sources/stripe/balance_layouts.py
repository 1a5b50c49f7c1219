"""The columns of Stripe's two exports of its balance."""

from functools import partial

from tieout.engines.sql import literal
from tieout.model.cash_kinds import CONVERSION, FAILED_PAYOUT, FEE, PAYOUT, PURCHASE, RESERVE, TRANSFER, WITHHELD_TAX
from tieout.model.kinds import CHARGEBACK, PAYMENT, REFUND
from tieout.reading.headers import Header, plain_name
from tieout.reading.schema import Column
from tieout.settings import SourceSettings
from tieout.sources.exports.layout import FirstRows, Layout, Versions, cells_of, optional
from tieout.sources.exports.row_types import given_meanings, plain_words
from tieout.sources.intake import Intake
from tieout.sources.stripe.payments import MODE, TEST_MONEY

_CATEGORY_OF_MEANING = {  # For money that comes in, and for money that goes out.
    PAYMENT.name: ("charge", "charge_failure"),
    REFUND.name: ("refund_failure", "refund"),
    CHARGEBACK.name: ("dispute_reversal", "dispute"),
    FEE.name: ("fee", "fee"),
    RESERVE.name: ("reserved_funds", "reserved_funds"),
    WITHHELD_TAX.name: ("withheld_tax", "withheld_tax"),
    CONVERSION.name: ("currency_conversion", "currency_conversion"),
    PURCHASE.name: ("issuing_transaction", "issuing_transaction"),
    TRANSFER.name: ("topup", "topup_reversal"),
    PAYOUT.name: ("payout", "payout"),
    FAILED_PAYOUT.name: ("payout_reversal", "payout_reversal"),
}


def _with_given_types(type_: str, amount: str, rows: str, settings: SourceSettings, intake: Intake) -> str:
    """The rows, with Stripe's own word for each kind that the setting `types` names."""
    meanings, cases = given_meanings(rows, (), settings, intake), []
    for (word,) in intake.engine.rows(f"select distinct {type_} from {rows}") if meanings else ():
        if meaning := meanings.get(plain_words(word)):
            coming_in, going_out = map(literal, _CATEGORY_OF_MEANING[meaning])
            cases.append(f"when {literal(word)} then if({amount} > 0, {coming_in}, {going_out})")
    word = f"cast({type_} as varchar)"
    return (
        f"select * replace (case {word} {' '.join(cases)} else {word} end as {type_}) from {rows}"
        if cases
        else f"from {rows}"
    )


def _is_the_history(header: Header, rows: FirstRows) -> bool:
    says_utc = "utc" in plain_name(header.name_of("created_utc")) or "available_on" in header.positions
    return header.is_complete and (says_utc or any(id_.startswith("txn_") for id_ in cells_of("id", header, rows)))


_CUSTOMER = ("customer_email", "customer_name", "card_country", "card_address_country")
_SHARED_COLUMNS = (
    optional("fee", "amount"),
    optional("description", "text"),
    optional("customer_id", "id"),
    *(optional(name, "text") for name in _CUSTOMER),
    MODE,
    optional("net", "amount"),
    optional("report_time", "date", "created"),  # Where the export has both clocks.
)
_VERSIONS = Versions(  # A row is given its payout some days after it is made.
    changing=("payout",),
    progress=("if(has_payout, payout is not null, null)",),
    describing=(
        "description",
        "payout_date",
        "payout_date_utc",
        "report_time",
        "available_on",
        "customer_id",
        *_CUSTOMER,
    ),
)

ITEMIZED = Layout(
    "Stripe itemized balance change",
    (
        Column("balance_transaction_id", "id", filled=True),
        Column("created_utc", "date", "created", filled=True),
        Column("currency", "currency", filled=True),
        Column("gross", "amount", filled=True),
        Column("reporting_category", "status", filled=True),
        optional("charge_id", "id"),
        optional("source_id", "id"),
        *_SHARED_COLUMNS,
        optional("payout", "id", "automatic_payout_id"),
        optional("payout_date", "date", "automatic_payout_effective_at"),
        optional("payout_date_utc", "date", "automatic_payout_effective_at_utc"),
    ),
    id="balance_transaction_id",
    amount="gross",
    derive=partial(_with_given_types, "reporting_category", "gross"),
    leaves=(TEST_MONEY,),
    versions=_VERSIONS,
)
HISTORY = Layout(
    "Stripe balance history",
    (
        Column("id", "id", filled=True),
        Column("created_utc", "date", "created created_date_utc", filled=True),
        Column("currency", "currency", filled=True),
        Column("amount", "amount", filled=True),
        Column("type", "status", filled=True),
        Column("source", "id"),
        *_SHARED_COLUMNS,
        optional("payout", "id", "transfer"),
        optional("payout_date", "date", "transfer_date_utc transfer_date"),
        optional("available_on", "date", "available_on_utc"),
    ),
    id="id",
    derive=partial(_with_given_types, "type", "amount"),
    has_its_marks=_is_the_history,
    leaves=(TEST_MONEY,),
    versions=_VERSIONS,
)
