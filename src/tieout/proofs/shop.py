"""The Shop proof: a shop's takings on a gateway are that processor's payments, on the days that both cover."""

from collections.abc import Iterator

from tieout.books.build import Books
from tieout.books.steps import ANY_PROCESSOR, TABLES_ACCOUNT
from tieout.model.exceptions import ExceptionKind, ExceptionRecord
from tieout.model.proofs import Outcome, Proof
from tieout.money import amount_in

DIFFERS = ExceptionKind("shop_differs", "Shop differs", is_of_a_proof=True)
CONVERTED = ExceptionKind("shop_unproved", "Shop unproved", is_of_a_proof=True)
IN_NO_EXPORT = ExceptionKind("takings_unproved", "Takings unproved", is_of_a_proof=True)


def prove(books: Books) -> Iterator[Proof | ExceptionRecord]:
    if any(books.engine.rows("select 1 from shop_rows union all select 1 from table_entries limit 1")):
        yield from _against_processors(books)
        yield from _in_no_export(books)


def _against_processors(books: Books) -> Iterator[Proof | ExceptionRecord]:
    compared = list(books.engine.rows(books.sources.runner.query("shop_totals")))
    for processor, currency, shops, theirs, is_converted, unlike_at, unlike_amount in compared:
        subject = f"{processor} {currency}"
        figures = f"The shop took {amount_in(shops, currency)} through {processor}"
        if processor == ANY_PROCESSOR:
            subject, figures = f"{TABLES_ACCOUNT} {currency}", f"The payments table has {amount_in(shops, currency)}"
        if shops == theirs:
            yield Proof("Shop", subject, "ties", f"{figures}, as the export shows.")
            continue
        figures += f", and the export has {amount_in(theirs, currency)}"
        if is_converted:
            kind, amount, at = CONVERTED, shops, None
            what = f"{figures}. It may have converted some of the takings, so the two cannot be compared."
            action = "If it converted none, export it again with every currency. "
            action += "Otherwise compare the two by order, in the processor's own reports."
        else:
            kind, amount, at = DIFFERS, theirs - shops, unlike_at
            what = f"{figures}: a difference of {amount_in(amount, currency)}. "
            what += f"They first differ at {at}, where {amount_in(unlike_amount, currency)} is on one side only."
            action = "The processor's export is what was counted. Check that both downloads are complete."
        outcome: Outcome = "unproved" if is_converted else "differs"
        yield Proof("Shop", subject, outcome, what, action)
        facts = processor, currency, books.period
        yield ExceptionRecord(kind=kind, facts=facts, what=what, action=action, amount=amount, currency=currency, at=at)


def _in_no_export(books: Books) -> Iterator[Proof | ExceptionRecord]:
    query = """
        select shop, gateway, currency, sum(amount), min_by(file || ':' || line, (day, file, line))
        from shop_takings where processor is null group by all order by all
    """
    for shop, gateway, currency, amount, at in list(books.engine.rows(query)):
        subject, taken = gateway, f"{shop} took {amount_in(amount, currency)} through {gateway}"
        if shop == TABLES_ACCOUNT:
            subject, taken = shop, f"The payments table has {amount_in(amount, currency)}"
        what = f"{taken}. It counts, but no processor's export shows that money."
        action = "Add the processor's export for those days, if there is one."
        yield Proof("Shop", f"{subject} {currency}", "unproved", what, action)
        facts = shop, gateway, currency, books.period
        yield ExceptionRecord(
            kind=IN_NO_EXPORT, facts=facts, what=what, action=action, amount=amount, currency=currency, at=at
        )
