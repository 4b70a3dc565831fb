import pytest

from ml.scripts import read_script
from tests.ml.scripts.writers import build_cues, write_srt


def clean_cue(cue):
    return " ".join(read_script(write_srt(build_cues([cue, "End."])).encode()).lines[:-1])


@pytest.mark.parametrize(
    ("cue", "expected"),
    [
        ('<i>Come</ i> <font color="#fff">here</font>.', "Come here."),
        ("{\\an8}{y:i}Up<br/>there &amp; away", "Up there & away"),
        ("<v Ann><c.loud>Stop</c></v>", "Stop"),
        ("{door slams}", "[door slams]"),
        ("Itâ€™s ﬂat — “very” f\u200blat", 'It\'s flat -- "very" flat'),
        ("Lоve", "Love"),
        (
            "PeopIe wiII Iike it, you'II see. AII of it. PIease.",
            "People will like it, you'll see. All of it. Please.",
        ),
        ("lt's true, l'm sure. lf l go, FBl. SHlT!", "It's true, I'm sure. If I go, FBI. SHIT!"),
        ("You bItch. FuckIng asshoIe.", "You bitch. Fucking asshole."),
    ],
)
def test_markup_and_ocr_errors_are_repaired(cue, expected):
    assert clean_cue(cue) == expected


@pytest.mark.parametrize(
    "cue",
    [
        "Subtitles by moth_42",
        "Synced and corrected by heron\nwww.example.org",
        "Advertise your kites here\ncontact www.OpenSubtitles.org",
        "Captioning made possible by\nKite Pictures",
        "-= www.example.com =-",
        "Ripped by: heron",
        "English subtitles: A. Heron",
    ],
)
def test_adverts_and_credits_are_dropped(cue):
    assert clean_cue(cue) == ""


@pytest.mark.parametrize(
    "cue",
    [
        "f*** you, sh*t, f--- [bleep] [ __ ]",
        "[gunshot] (woman screams)",
        "<I will kill you>",
        "Ian McIntyre took 5 lbs of llama wool to Iowa in World War II.",
        "Go to www.example.com and buy a kite.",
        "Example.com.",
        "I hate films with subtitles.",
        "His throat was ripped by a wolf.",
        "Ripped by a wolf, they say.",
        "We synced our watches by the church clock.",
        "The subs were sunk by torpedoes.",
        "Subtitles by some fucking idiot",
    ],
)
def test_dialogue_is_unchanged(cue):
    assert clean_cue(cue) == cue


def test_dialogue_that_shares_a_cue_with_a_credit_is_kept():
    assert clean_cue("Get out of my house.\nSubtitles by heron") == "Get out of my house."
