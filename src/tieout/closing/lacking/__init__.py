"""What the downloads of a period lack, though its tax or deferral needs it: a column, or a whole kind of file."""
