"""Formats: JSON, CSV, Markdown, HTML and workbooks. They format, and never compute."""
