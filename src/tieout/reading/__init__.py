"""A file as people save it becomes typed rows, each with its file and line. This knows no table and no vendor."""
