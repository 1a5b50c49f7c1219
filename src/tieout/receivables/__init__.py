"""From the book to the bank: draft invoices, receipts, debtors, and bill to cash."""
