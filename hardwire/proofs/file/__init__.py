"""Writing proof files, as docs/proof-file.md specifies them. Their reader trusts none of this."""
