"""The rates that revenue took, held against what processors settled."""

from tieout.books.revenue.build import Ledger
from tieout.errors import InputError, Problem
from tieout.settings import RateSettings, setting_advice
from tieout.sources.rates.in_use import Exchange, RateBook, UsedRate

_COUNTED_DAYS = """
select distinct cast(currency as varchar), day from ledger_totals where disposition = 'counted' and is_in_period
"""
_SETTLED = """
select day, cast(currency as varchar), sum(abs(amount)), cast(settled_currency as varchar), sum(abs(settled_amount)),
    min(file || ':' || cast(line as varchar))
from movements_as_read
where settled_amount is not null and settled_currency is not null
group by day, currency, settled_currency
"""


def settled_exchanges(ledger: Ledger) -> list[Exchange]:
    """What processors settled for charges in another currency, day by day."""
    (count,) = ledger.engine.count_rows("amounts_as_read", ["settled_currency is not null"])
    return [Exchange(*row) for row in ledger.engine.rows(_SETTLED)] if count else []


def rates_of_revenue(ledger: Ledger, settings: RateSettings) -> list[UsedRate]:
    return RateBook(ledger.engine, ledger.currency.code, settings).taken_on(ledger.engine.rows(_COUNTED_DAYS))


def doubts_of_rates(ledger: Ledger, settings: RateSettings) -> list[str]:
    """Warn of rates that the settled amounts contradict. Refuse one that is upside down, unless a setting says so."""
    if not (exchanges := settled_exchanges(ledger)):
        return []
    book = RateBook(ledger.engine, ledger.currency.code, settings)
    found = book.contradictions(exchanges, rates_of_revenue(ledger, settings), ledger.period)
    for contradiction in found:
        if contradiction.is_upside_down and settings.divides is None:
            advice = setting_advice("fx_rates", "per_base", True, ("per_base", False))
            remedy = f"Correct it, or say whether all are units for one {ledger.currency.code}. {advice}"
            raise InputError(Problem("fx_rates", str(contradiction), remedy))
    return [f"Check the rates: {contradiction}." for contradiction in found]
