"""Processors' exports become our tables. A processor is one module: its `LAYOUTS`, and a function `convert`."""
