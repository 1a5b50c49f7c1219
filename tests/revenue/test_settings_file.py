"""A tieout.toml that cannot be used is wrong input, and never a crash or a silent default."""

from pathlib import Path

import pytest
from support import refusal, workspace

import tieout

UNUSABLE = {
    "deep lists": ("a = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
    "deep tables": ("a = " + "{ a = " * 5000 + "1" + " }" * 5000, "nested too deeply"),
    "deep zone": (f'timezone = "{"a/" * 2000}b"', "is not a name such as"),
    "huge": ("segments.gold = 1e99999999999999999999999", "out of range"),
    "tiny": ("segments.gold = 1e-999999", "up to 12 decimals"),
    "no section": ("payments = 1", "payments: Expected a table of keys, got a whole number"),
    "no list": ('payments.statuses = { captured = "ok" }', "Expected a list in [ ], got text in quotes"),
    "no text": ("timezone = 1", "timezone: Expected text in quotes, got a whole number"),
}


@pytest.mark.parametrize("name", UNUSABLE)
def test_unusable_settings_are_named(name):
    toml, words = UNUSABLE[name]
    assert words in refusal(toml=toml)


@pytest.mark.parametrize("target", ["tieout.toml", "gone.toml", "in"])
def test_a_link_that_leads_to_no_file_is_refused(target):
    Path(workspace(), "tieout.toml").symlink_to(target)
    with pytest.raises(tieout.InputError, match=r"tieout\.toml: cannot be read"):
        tieout.check("books")
