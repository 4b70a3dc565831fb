"""The status and setup pages."""
