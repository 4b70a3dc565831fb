"""HTTP clients for external services. This package does not use the database."""
