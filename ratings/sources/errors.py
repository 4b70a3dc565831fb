"""Source errors. Admins read the messages, so none includes a URL, key or response body."""

from datetime import datetime


class SourceError(Exception):
    """A transient failure, such as a timeout. Subclasses need their own handling."""


class ResponseTooLargeError(SourceError):
    pass


class InvalidFileError(SourceError):
    """The downloaded file is unusable; another candidate may be usable."""


class SourceBlockedError(SourceError):
    """The service blocks Matinee. Requests stop until an admin tests the source again."""


class AuthenticationError(SourceError):
    """The service rejects the credentials. Requests stop until an admin corrects them."""


class RetryLaterError(SourceError):
    def __init__(self, message: str, until: datetime) -> None:
        super().__init__(message)
        self.until = until


class RateLimitError(RetryLaterError):
    def __init__(self, until: datetime) -> None:
        super().__init__("Waiting for the service's rate limit.", until)


class QuotaExceededError(RetryLaterError):
    def __init__(self, until: datetime) -> None:
        super().__init__("Today's quota is spent.", until)
