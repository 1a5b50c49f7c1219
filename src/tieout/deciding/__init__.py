"""Making decisions: each is tried on the books, and only then added to decisions.csv."""
