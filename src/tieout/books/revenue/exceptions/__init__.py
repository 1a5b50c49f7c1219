"""Revenue's flagged rows, gathered into exceptions with advice that fits their facts."""
