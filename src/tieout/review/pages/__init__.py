"""The review's pages. Each takes a request, makes one call, and renders what came of it."""
