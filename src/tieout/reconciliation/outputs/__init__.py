"""Views of the ledger, as files. They format, and never compute."""
