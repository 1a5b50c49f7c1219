"""Questions put to finished runs: why this figure, is it untouched, and what moved."""
