"""Transition tables, as textbooks print them, in CSV, TSV or Markdown."""
