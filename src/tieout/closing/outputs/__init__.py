"""Each of a close's files. They format, and never compute."""
