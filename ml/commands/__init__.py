"""CLI commands that need no database, one per module."""
