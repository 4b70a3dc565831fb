"""Tokenization and language detection."""
