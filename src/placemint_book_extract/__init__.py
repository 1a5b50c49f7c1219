"""The nightly job under its first name: `python -m placemint_book_extract extract` is `tieout extract`."""
