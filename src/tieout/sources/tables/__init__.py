"""Our own six tables."""
