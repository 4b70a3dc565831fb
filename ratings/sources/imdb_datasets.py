"""IMDb's daily dataset files."""

from collections.abc import Callable
from typing import IO

from ratings.sources.client import Client
from ratings.sources.errors import SourceError
from ratings.sources.http import RequestLimits

# title.basics, the largest that Matinee reads, is about 230 MB.
DOWNLOAD_LIMITS = RequestLimits(
    max_bytes=2_000_000_000, read_timeout_seconds=60, total_timeout_seconds=2 * 3600
)
GZIP_MAGIC = b"\x1f\x8b"


class ImdbDatasetsClient(Client):
    def test_connection(self) -> None:
        self.http.send_request("HEAD", self._build_url("title.ratings")).require_success()

    def download_dataset(
        self, name: str, file: IO[bytes], on_progress: Callable[[int, int | None], None]
    ) -> None:
        """Write the gzipped dataset `name`, such as "title.basics", to `file` and rewind it.

        `on_progress` receives the bytes written and the total, if known.
        """
        url, headers = self._build_url(name), {"Accept-Encoding": "identity"}
        with self.http.stream_request("GET", url, DOWNLOAD_LIMITS, headers=headers) as response:
            length = response.require_success().headers.get("Content-Length", "")
            for chunk in response.chunks:
                file.write(chunk)
                on_progress(file.tell(), int(length) if length.isdecimal() else None)
        file.seek(0)
        if file.read(len(GZIP_MAGIC)) != GZIP_MAGIC:
            raise SourceError(f"The service sent something other than {name}.")
        file.seek(0)

    def _build_url(self, name: str) -> str:
        return f"{self.service.url}/{name}.tsv.gz"
