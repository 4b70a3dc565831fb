"""Sign-in pages, and the first admin."""
