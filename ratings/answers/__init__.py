"""The decision on what parents are shown, and its wording."""
