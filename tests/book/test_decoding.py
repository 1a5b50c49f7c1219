"""Replies that are not quite JSON."""

import pytest

from tieout.billing.placemint.decoding import GarbledError, decode
from tieout.billing.placemint.records import ListPage, Placement
from tieout.errors import RunError


def placement(fields, encoding="utf-8"):
    body = f'{{"total": 1, "data": [{{"id": "p1", "is_deleted": false, {fields}}}]}}'
    return decode(body.encode(encoding), ListPage[Placement], "GET").data[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_changes_no_value(encoding):
    fields = r'"candidate_name": "Zoë \"NaN\": NaN \ud83d\ude00 \\ud800", "fee_amount": 12345678901234567.10'
    read = placement(fields, encoding)
    assert (read.candidate_name, read.fee_amount) == ('Zoë "NaN": NaN \U0001f600 \\ud800', "12345678901234567.10")


@pytest.mark.parametrize("value", ["NaN", "-Infinity", r'"cut \ud83d"'])
def test_a_value_that_json_lacks_is_ignored_in_an_extra_field_and_refused_in_ours(value):
    assert placement(f'"notes": {value}, "fee_amount": 5').fee_amount == 5
    with pytest.raises(RunError, match="wrong shape"):
        placement(f'"client_id": {value}')


def test_a_bare_nan_outside_a_fee_names_its_record():
    with pytest.raises(RunError, match=r"stage`, in record 'p1'"):
        placement('"stage": NaN')


@pytest.mark.parametrize("body", [b'{"total": "wrong, and then cut', b"\xff", b"", b'{"x":' + b"[" * 100_000], ids=len)
def test_a_reply_that_is_not_whole_is_worth_asking_for_again(body):
    with pytest.raises(GarbledError):
        decode(body, ListPage[Placement], "GET")
