"""Exchange of answers between servers."""
