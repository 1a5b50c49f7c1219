"""A folder for each family of files. Each knows its own files, and gives their rows to the intake."""
