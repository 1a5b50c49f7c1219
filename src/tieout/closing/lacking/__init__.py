"""What the downloads of a period lack that the firm's earlier ones had: a column, or a whole kind of file."""
