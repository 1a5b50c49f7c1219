"""A month's tables, however long: each is a query over the close's files, shown a page at a time."""
