"""Options in, terminal text out."""
