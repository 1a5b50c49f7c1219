"""Each of a close's files, written from what the close found."""
