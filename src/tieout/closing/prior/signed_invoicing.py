"""Stripe's invoices and the schedules of deferred revenue go on from the signed closes, whatever is put away."""

from tieout.books.build import POSTINGS
from tieout.books.invoicing import RULES
from tieout.books.signed import SIGNED_PAIRS
from tieout.closing.files import EARLIER_MONEY, STRIPE_INVOICES
from tieout.closing.prior.kept_rows import kept_rows, with_kept_paths
from tieout.closing.prior.predecessors import Predecessors
from tieout.engines.duck import parquet
from tieout.engines.sql import literals
from tieout.sources.intake import Intake


def carry_invoicing(before: Predecessors, intake: Intake) -> None:
    """Make the relations that `books.invoicing` needs of them. `signed_invoices` must be there.

    Days of service that no file states any more have not changed.
    """
    engine, intake.has_signed_invoicing = intake.engine, True
    unstated = "signed_invoices anti join source_services using (number, is_credit_note)"
    columns = "number, is_credit_note, file, line, row_order, unnest(services, recursive := true)"
    intake.add_services(f"(select {columns} from {unstated})")
    versions = with_kept_paths(STRIPE_INVOICES, *before.with_invoicing)
    latest = f"select id, max(nth) as nth from {kept_rows(STRIPE_INVOICES, *before.with_invoicing)} group by id"
    engine.create_table(
        "signed_stripe_invoices", f"select * exclude (nth) from {versions} semi join ({latest}) using (id, nth)"
    )
    earlier = with_kept_paths(EARLIER_MONEY, *before.with_invoicing)
    engine.create_view("earlier_money", f"select * exclude (nth) from {earlier}")
    pairs = parquet(*(close.unedited(POSTINGS) for close in before.with_invoicing))
    engine.create_view(
        "signed_invoicing_pairs", f"select {', '.join(SIGNED_PAIRS)} from {pairs} where rule in {literals(RULES)}"
    )
    engine.create_view("signed_rates", "select number, is_credit_note, rate from signed_invoices")
