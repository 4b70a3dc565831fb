"""The output type and the exception shared by all readers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

ScriptKind = Literal["subtitles", "transcript", "screenplay"]


class UnreadableScript(ValueError):
    """A file that cannot be read completely. The message names the cause and the fix."""


@dataclass(frozen=True)
class Script:
    """A film's cleaned text, in parallel lists because a film has thousands of lines."""

    # One cue, speech or paragraph each, with no line breaks inside.
    lines: list[str]
    # Seconds for subtitles, the page for a screenplay, the line number for a transcript.
    positions: list[float]
    kind: ScriptKind = "subtitles"
    # Indexes of a screenplay's action lines; the other lines are spoken.
    actions: frozenset[int] = frozenset()
    # For a screenplay, each line's scene heading and speaker. Otherwise empty.
    scenes: tuple[str | None, ...] = ()
    speakers: tuple[str | None, ...] = ()

    def get_scene(self, index: int) -> str | None:
        return self.scenes[index] if self.scenes else None

    def get_speaker(self, index: int) -> str | None:
        return self.speakers[index] if self.speakers else None

    def select(self, indices: Iterable[int]) -> Script:
        """Return a Script of the lines at `indices`."""
        indices = list(indices)
        return Script(
            [self.lines[index] for index in indices],
            [self.positions[index] for index in indices],
            self.kind,
            frozenset(new for new, old in enumerate(indices) if old in self.actions),
            tuple(self.scenes[index] for index in indices) if self.scenes else (),
            tuple(self.speakers[index] for index in indices) if self.speakers else (),
        )

    def format_position(self, index: int) -> str:
        """Format the position of line `index` as HH:MM:SS, "page N" or "line N"."""
        position = int(self.positions[index])
        if self.kind == "subtitles":
            return format_clock_time(position)
        return f"page {position}" if self.kind == "screenplay" else f"line {position}"


def format_clock_time(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
