"""The signed closes' invoices go on into the next one, with what had cleared them, whatever is put away."""

from tieout.closing.files import ADVANCES, AGED_DEBTORS, CLOSES, DEBT_COLUMNS, INVOICES
from tieout.closing.prior.exported_invoices import load_exported_invoices
from tieout.closing.prior.kept_rows import with_kept_paths
from tieout.closing.prior.predecessors import Predecessors
from tieout.closing.prior.vanished import INVOICES_ACCOUNT, vanished_key
from tieout.engines.duck import read_csv
from tieout.engines.sql import literal, literals, sql_file
from tieout.model import relations
from tieout.model.decisions import WRITE_OFF
from tieout.model.period import DAY
from tieout.outputs.csv import restored
from tieout.sources.intake import Intake

_LINES = "number, is_credit_note, file, line, row_order, unnest(lines, recursive := true)"


def carry_invoices(before: Predecessors, intake: Intake) -> None:
    """Give the intake those that its exports lack, and the history of all. `signed_entries` must be there."""
    engine, signature = intake.engine, before.last.signature
    engine.create_table("signed_invoices", _kept_invoices(before) if before.with_books else aged_debtors(before))
    key = vanished_key(literal(INVOICES_ACCOUNT), "number", "total")
    engine.create_table("lacking_invoices", sql_file(__package__, "sql/carried/lacking_invoices", vanished_key=key))

    eve = (before.books.first_day or before.last.next_day) - DAY
    written_off = [key.upper() for word, key in signature.decisions if word == WRITE_OFF]
    load_exported_invoices([] if before.with_books else before.closes, engine)
    values = {"eve": literal(eve), "written_off": literals(written_off)}
    cleared = sql_file(__package__, "sql/carried/cleared_at_opening", **values)
    intake.add_invoice_history(f"({cleared})", "cleared_at_opening", day=literal(eve), amount="amount")
    put_away = sql_file(__package__, "sql/carried/receipts_put_away")
    intake.add_invoice_history(f"({put_away})", "receipts_put_away", day="day", amount="amount")

    intake.source = intake.account = INVOICES_ACCOUNT
    standing = "lacking_invoices where not is_taken_back"
    intake.add_invoices(standing, **{name: name for name in relations.INVOICES})
    engine.create_table("tax_as_signed", sql_file(__package__, "sql/carried/tax_as_signed"))
    intake.state_tax("tax_as_signed")
    for invoices in standing, "tax_as_signed":
        lines = f"(select {_LINES} from {invoices})"
        intake.add_invoice_lines(lines, **{name: name for name in relations.INVOICE_LINES})
    if before.last.has_books:
        advances = with_kept_paths(ADVANCES, before.last)
        intake.add_advances(f"{advances} anti join source_advances using (customer, day, total, currency)")


def aged_debtors(before: Predecessors) -> str:
    """SQL for the open invoices of a close with no postings, which kept no others."""
    rows = read_csv([before.last.unedited(AGED_DEBTORS)], list(DEBT_COLUMNS), ",", 1)
    texts = {"invoice_number": restored("invoice"), "customer_name": restored("customer")}
    file = literal(f"{CLOSES}/{before.last.name}/{AGED_DEBTORS}")
    return sql_file(__package__, "sql/carried/aged_debtors", rows=rows, signed_file=file, **texts)


def _kept_invoices(before: Predecessors) -> str:
    versions = with_kept_paths(INVOICES, *before.with_books)
    return f"select * exclude (nth) from {versions} qualify nth = max(nth) over (partition by number, is_credit_note)"
