from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

MAX_NOTICES = 100


def _discard_message(_: str) -> None:
    pass


@dataclass
class ImportProgress:
    """An import's counters and progress callbacks."""

    on_progress: Callable[[str], None] = _discard_message
    on_error: Callable[[str], None] = _discard_message
    on_notice: Callable[[str], None] = _discard_message
    counts: Counter[str] = field(default_factory=Counter)
    error_count: int = 0
    notices: set[str] = field(default_factory=set)

    def increment_count(self, name: str, count: int = 1) -> None:
        self.counts[name] += count
        self.on_progress(str(self))

    def record_error(self, cause: object) -> None:
        """Count and report a skipped row."""
        self.error_count += 1
        self.on_error(str(cause))

    def record_notice(self, message: str) -> None:
        """Report something that skips no row. Repeats, and any past MAX_NOTICES, are dropped."""
        if message not in self.notices and len(self.notices) < MAX_NOTICES:
            self.notices.add(message)
            self.on_notice(message)

    def __str__(self) -> str:
        return ", ".join(f"{name}: {count:,}" for name, count in self.counts.items()).capitalize()
