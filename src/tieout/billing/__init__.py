"""From Placemint to invoices: the transport, the billing book, drafts, and bill to cash."""
