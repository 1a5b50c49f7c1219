"""What the processors' and shops' exports share: layouts, overlaps and words for kinds of row."""
