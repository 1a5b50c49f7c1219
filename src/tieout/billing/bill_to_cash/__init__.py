"""Bill to cash: each placement of the book against its invoices, or its orders, and their cash."""
