"""Sales invoices and credit notes, as an accounting package exports them."""
