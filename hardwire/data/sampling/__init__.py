"""Drawing words from machines: counting, searching and ordering them."""
