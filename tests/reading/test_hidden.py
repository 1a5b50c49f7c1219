"""What cannot be seen in a workbook never wins, and never counts with no word."""

from pathlib import Path

import pytest
import xlsxwriter
from support import HEADERS, notes, workspace
from tables import read_workspace

import tieout


def payments(*amounts):
    return [HEADERS["payments"].split(","), *([f"P{each}", "O1", each, "USD", "captured"] for each in amounts)]


def save(file, visible, hidden=None, edit=None, toml="", how="hide", **tables):
    path = workspace(**{"payments": None} | tables, toml=toml) / "in" / file
    with xlsxwriter.Workbook(path) as book:
        for name, rows in ((hidden or {}) | visible).items():
            sheet = book.add_worksheet(name)
            for line, row in enumerate(rows):
                sheet.write_row(line, 1, row)
            sheet.activate() if name in visible else getattr(sheet, how)()
        if edit:
            edit(sheet)


@pytest.mark.parametrize("how", ["hide", "very_hidden"])
@pytest.mark.parametrize(
    ("file", "visible", "hidden", "toml"),
    [
        ("payments.xlsx", "Final", "Draft", ""),
        ("payments.xlsx", "Final", "Payments", ""),
        ("Finance.xlsx", "Final", "Payments", 'payments.file = "Finance.xlsx"'),
        ("Finance.xlsx", "Payments", "Payments_", ""),
        ("Finance.xlsx", "Payments", "Draft", ""),
    ],
)
def test_the_visible_sheet_is_read_and_the_hidden_one_named(file, visible, hidden, toml, how):
    save(file, {visible: payments(100)}, {hidden: payments(999), "Lists": [["EUR"]]}, toml=toml, how=how)
    result = read_workspace()
    found = f"{file}: sheet '{visible}' was read, and not the hidden sheet '{hidden}'."
    assert (result.captured, result.warnings) == (100, [f"{found} If that is right, delete the hidden one."])


@pytest.mark.parametrize("file", ["payments.xlsx", "Finance.xlsx"])
@pytest.mark.parametrize(("sheet", "gross"), [("Nov_", 999), ("Nov", 100), ("nov", 100), ("draft", 7)])
def test_the_setting_may_name_a_hidden_sheet(file, sheet, gross):
    save(
        file, {"Nov": payments(100)}, {"Nov_": payments(999), "Draft": payments(7)}, toml=f'payments.sheet = "{sheet}"'
    )
    result = read_workspace()
    assert (result.captured, result.warnings) == (gross, [])


@pytest.mark.parametrize("visible", [{"Final": [["Ref", "Betrag"], ["P1", 100]]}, {"Chargebacks": payments(100)}])
def test_a_hidden_sheet_is_not_read_for_want_of_a_better(visible):
    save("payments.xlsx", visible, {"Draft": payments(999)})
    with pytest.raises(tieout.InputError, match="no visible sheet has the columns of payments, and 'Draft' is hidden"):
        tieout.reconcile("books")


def test_a_hidden_sheet_is_no_rival_to_a_file():
    save("Finance.xlsx", {"Notes": []}, {"Payments": payments(999)}, payments=["P1,O1,5,USD,captured"])
    result = tieout.reconcile("books")
    assert result.gross_revenue == 5
    assert result.warnings == ["Finance.xlsx[Payments] is hidden, and was not read. If it holds payments, unhide it."]


def test_an_import_reads_the_visible_sheet():
    header = ["id", "Created date (UTC)", "Amount", "Currency", "Status"]
    final, draft = ([header, ["ch_1", "2024-10-03 09:15", amount, "usd", "Paid"]] for amount in (100, 999))
    save("stripe.xlsx", {"Final": final}, {"Draft": draft})
    assert [each.amount for each in tieout.import_exports([Path("books/in/stripe.xlsx")], "to").took] == [100]


def test_hidden_rows_count_and_the_notes_say_so():
    def hide(sheet):
        sheet.autofilter("B1:F5")
        for row in 2, 4, 9:  # The last is blank.
            sheet.set_row(row, options={"hidden": True})

    save("payments.xlsx", {"Sheet1": payments(1, 20, 300, 4000)}, edit=hide)
    result = tieout.reconcile("books")
    assert result.gross_revenue == 4321
    assert "payments.xlsx has 2 hidden or filtered rows (3, 5), read like any other." in notes(result)


@pytest.mark.parametrize(("columns", "warnings"), [("D:D", 1), ("A:E", 1), ("A:C", 0), ("E:Z", 0)])
def test_a_hidden_column_of_amounts_is_flagged(columns, warnings):
    save("payments.xlsx", {"Sheet1": payments(5)}, edit=lambda sheet: sheet.set_column(columns, options={"hidden": 1}))
    found = read_workspace().warnings
    assert [each.startswith("payments.xlsx: the hidden column 'amount' was read") for each in found] == [
        True
    ] * warnings
