"""Builds the text of a screenplay for tests of the cut list."""

from itertools import batched


def build_screenplay_text(dialogue, vince_speeches=(), action_lines=()):
    """Return scenes of `dialogue`, then one scene with `action_lines` and `vince_speeches`."""
    blocks = []
    for number, lines in enumerate(batched(dialogue, 20, strict=False), 1):
        blocks += [f"INT. ROOM {number} - DAY", "Ann and Tom sit at the table."]
        blocks += [f"{('ANN', 'TOM')[index % 2]}\n{line}" for index, line in enumerate(lines)]
    blocks += ["INT. BOATHOUSE - NIGHT", *action_lines]
    blocks += [f"VINCE\n{speech}" for speech in vince_speeches]
    return "\n\n".join(blocks) + "\n"
