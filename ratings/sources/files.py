"""Downloads subtitle files, with a size limit."""

import re
from typing import Any

from ratings.sources.errors import InvalidFileError, ResponseTooLargeError, SourceError
from ratings.sources.http import HttpClient, RequestLimits, Response

# A long film's subtitles are about 0.3 MB, or twice that in UTF-16.
MAX_BYTES = 5_000_000
_HTML_PREFIX = re.compile(rb"\s*<(?:!doctype )?html", re.IGNORECASE)


def download_subtitle_file(http: HttpClient, link: str, **options: Any) -> Response:
    try:
        response = http.send_request("GET", link, RequestLimits(max_bytes=MAX_BYTES), **options)
    except ResponseTooLargeError as error:
        raise InvalidFileError(str(error)) from None
    if response.status == 404:
        raise InvalidFileError("The service no longer has this file.")
    if response.status == 200 and _HTML_PREFIX.match(response.body):
        raise SourceError("The service sent a web page in place of the file.")
    return response
