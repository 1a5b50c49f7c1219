"""A problem advises a setting under the section that would take effect. All rows are made up."""

import io
import zipfile
from pathlib import Path

import pytest
from downloads import refused

import tieout

HEADER = "id,Created date (UTC),Amount,Currency,Status\n"
CLEAR = HEADER + "ch_1,2024-10-01 10:00,1.00,eur,Paid\n"
UNCLEAR = HEADER + "ch_2,01/02/2024 10:00,1.00,eur,Paid\n"
BANK = "Date,Memo,Amount\n01/02/2024,Rent,-1.00\n"


def test_of_two_downloads_that_are_read_together_the_one_at_fault_is_named():
    assert 'under [sources."2.csv"], put: date_order' in refused(CLEAR, UNCLEAR)


@pytest.mark.parametrize(
    ("text", "advice"), [(UNCLEAR, 'under [sources."both.zip"], put: date_order'), (BANK, "[[bank_tables]]")]
)
def test_a_file_in_a_zip_takes_the_zips_settings_or_those_of_its_shape(text, advice):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.csv", CLEAR)
        archive.writestr("b.csv", text)
    assert advice in refused(packed.getvalue(), names=["both.zip"])


def test_an_import_has_one_section_for_all_its_files():
    Path("a.csv").write_text(UNCLEAR)
    with pytest.raises(tieout.InputError, match=r"under \[import\], put: date_order"):
        tieout.import_exports(["a.csv"], "in")
