"""Draft invoices for the placements that are due, for an accounting package to import."""
