"""Views of the ledger, as files."""
