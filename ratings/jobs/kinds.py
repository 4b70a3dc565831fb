"""The queue and limits of each job kind. `ratings.tasks` maps the kinds to their handlers."""

from dataclasses import dataclass

NETWORK = "network"
MODEL = "model"
QUEUES = (NETWORK, MODEL)


@dataclass(frozen=True)
class JobKind:
    queue: str
    timeout_minutes: int
    # At most one such job runs at once, so that long jobs leave a slot for user-facing ones.
    is_exclusive: bool = False


JOB_KINDS = {
    "rate_script": JobKind(MODEL, 5),
    "rate_titles": JobKind(MODEL, 5, is_exclusive=True),
    "sync_library": JobKind(MODEL, 24 * 60, is_exclusive=True),
    "retrain": JobKind(MODEL, 48 * 60, is_exclusive=True),
    "resolve_title": JobKind(NETWORK, 2),
    "check_certificate": JobKind(NETWORK, 5),
    "fetch_plot": JobKind(NETWORK, 5),
    "scan_plots": JobKind(NETWORK, 5, is_exclusive=True),
    "fetch_subtitles": JobKind(NETWORK, 10),
    "import_catalogue": JobKind(NETWORK, 4 * 60, is_exclusive=True),
}
