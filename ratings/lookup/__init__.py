"""Read paths: title lookup, browsing and pending reasons."""
