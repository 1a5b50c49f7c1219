"""Which invoices each receipt pays. A wrong allocation is far worse than none."""
