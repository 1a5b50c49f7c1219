"""What every part speaks of: entries and their kinds, documents, stated figures, links, roles and exceptions."""
