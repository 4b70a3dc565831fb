"""Rules that need no database: labels, claims and titles."""
