"""Script factories and a stub model, for testing the rating rules."""

from dataclasses import dataclass, replace

from ml.scripts import Script
from ml.storage import ModelInfo
from ml.types import Estimate

NEUTRAL_LINES = [
    "Good morning, how are you today?",
    "What a lovely day for a picnic.",
    "Thank you very much, my friend.",
    "We could go to the park and feed the ducks.",
    "Would you like some tea and a biscuit?",
]


def make_timed_script(lines=NEUTRAL_LINES * 80, minutes=90, kind="subtitles"):
    """Build a Script with `lines` evenly spaced over `minutes`."""
    return Script(list(lines), [i * minutes * 60 / len(lines) for i in range(len(lines))], kind)


def insert_lines(script, added, at=0):
    return replace(
        script,
        lines=[*script.lines[:at], *added, *script.lines[at:]],
        positions=sorted(script.positions + [script.positions[at - 1]] * len(added)),
    )


def format_srt(script):
    def format_timestamp(index):
        return f"{script.format_position(index)},000"

    return "".join(
        f"{i + 1}\n{format_timestamp(i)} --> {format_timestamp(i)[:-3]}900\n{line}\n\n"
        for i, line in enumerate(script.lines)
    )


@dataclass
class StubModel:
    probabilities: tuple = (0.9, 0.1, 0.0, 0.0)
    info = ModelInfo("fixed", "0" * 64)

    def estimate(self, script, facts):
        return Estimate(self.probabilities, {"sex": 0}, {"sex": 1})


MILD_PLOT = (
    "A young rabbit lives with her family in a burrow beside the village bakery, and dreams of "
    "winning the spring baking contest. When a magical whisk goes missing, she sets off with her "
    "best friend, a clumsy duckling, to find it. Along the way they meet a grumpy but kind old "
    "owl, who teaches them a song about sharing. The friends cross the enchanted forest, help a "
    "lost puppy return to his owner, and discover that a lonely squirrel borrowed the whisk to "
    "make a birthday cake. The rabbit forgives him and invites him to join her team. Together "
    "they bake an enormous carrot cake, the animals celebrate with a party, and everyone learns "
    "that friendship is the best prize of all."
)
HARSH_PLOT = (
    "A heroin addict works as a prostitute for a sadistic drug dealer in a decaying port. After "
    "his men rape her and murder her brother, she seduces a corrupt detective and has sex with "
    "him to steal his gun. She tortures one of the gangsters in a basement, cuts off his fingers "
    "and slits his throat. The dealer responds by shooting her lover in the head and leaving the "
    "naked, mutilated corpse in her apartment. High on cocaine, she attacks his strip club and "
    "stabs two guards to death. In a bloody shootout she kills the dealer, then dismembers his "
    "body. Badly wounded and hunted by the police, she commits suicide with an overdose in a "
    "motel room."
)
