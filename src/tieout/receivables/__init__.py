"""Bill to cash: the billing book, matched to the orders and the cash of the reconciliation."""
