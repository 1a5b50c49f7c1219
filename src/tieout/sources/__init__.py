"""One module for each layout. Each reads its files into movements, customers and orders."""
