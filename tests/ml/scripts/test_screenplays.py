import pytest

from ml.scripts import UnreadableScript, read_script
from tests.ml.scripts.writers import SCANNED_PAGE, build_pdf, build_text_page, build_zip

FIRST_PAGE = """\
12   INT. LIGHTHOUSE - NIGHT                               12

     Rain hammers the glass. DICK, 60, climbs the last step
     with a knife.                                          *

                         DICK (O.S.)
                    (out of breath)
               Who put the f***ing lamp out?
                         (MORE)
"""
SECOND_PAGE = """\
                                                           2.

12   CONTINUED:                                            12

                         DICK (CONT'D)
               Was it you?

                         MAUD
               FUCK OFF
               AND DIE!

                                                  CUT TO:

     EXT. ROCKS - DAWN

     BLOOD EVERYWHERE

                         DICK
               Oh, Maud.
"""
FOUNTAIN = """\
Title: **The Lamp**
Author: Nobody

# Act one

INT. LIGHTHOUSE - NIGHT #12#

Rain hammers the *glass*. DICK, 60, climbs the last step with a _knife_. [[Too much?]]

DICK (O.S.)
(out of breath)
Who put the f***ing lamp out? Was it you?

/* DICK
A line that was cut. */

@Maud
FUCK OFF AND DIE!

> CUT TO:

EXT. ROCKS - DAWN

!BLOOD EVERYWHERE

DICK ^
Oh, Maud.
"""
FINAL_DRAFT = """\
<?xml version="1.0" encoding="UTF-8"?>
<FinalDraft DocumentType="Script"><Content>
<Paragraph Type="Scene Heading" Number="12"><Text>INT. LIGHTHOUSE - NIGHT</Text></Paragraph>
<Paragraph Type="Action"><ScriptNote><Paragraph><Text>Too much?</Text></Paragraph></ScriptNote>
<Text>Rain hammers the glass. DICK, 60, climbs the last step with a kn</Text><Text>ife.</Text>
</Paragraph>
<Paragraph Type="Character"><Text>DICK (O.S.)</Text></Paragraph>
<Paragraph Type="Parenthetical"><Text>(out of breath)</Text></Paragraph>
<Paragraph Type="Dialogue"><Text>Who put the f***ing lamp out? Was it you?</Text></Paragraph>
<Paragraph><DualDialogue><Paragraph Type="Character"><Text>MAUD</Text></Paragraph>
<Paragraph Type="Dialogue"><Text>FUCK OFF AND DIE!</Text></Paragraph></DualDialogue></Paragraph>
<Paragraph Type="Transition"><Text>CUT TO:</Text></Paragraph>
<Paragraph Type="Scene Heading"><Text>EXT. ROCKS - DAWN</Text></Paragraph>
<Paragraph Type="Action"><Text>BLOOD EVERYWHERE</Text></Paragraph>
<Paragraph Type="Character"><Text>DICK</Text></Paragraph>
<Paragraph Type="Dialogue"><Text>Oh, Maud.</Text></Paragraph>
</Content><TitlePage><Content><Paragraph><Text>The Lamp</Text></Paragraph></Content></TitlePage>
</FinalDraft>
"""
PARAGRAPHS = [
    ("Scene Heading", "INT. LIGHTHOUSE - NIGHT"),
    ("Action", "Rain hammers the glass. DICK, 60, climbs the last step with a knife."),
    ("Character", "Dick (O.S.)"),
    ("Parenthetical", "(out of breath)"),
    ("Dialogue", "Who put the f***ing lamp out?\nWas it you?"),
    ("Character", "MAUD"),
    ("Dialogue", "FUCK OFF AND DIE!"),
    ("Transition", "Cut to:"),
    ("Scene Heading", "EXT. ROCKS - DAWN"),
    ("Action", "BLOOD EVERYWHERE"),
    ("Character", "DICK"),
    ("Dialogue", "Oh, Maud."),
]
OSF = '<document type="Open Screenplay Format"><paragraphs>{}</paragraphs></document>'.format(
    "".join(
        f'<para note="Hm"><style basestylename="{style}"/><text>{text}</text></para>'
        for style, text in PARAGRAPHS
    )
)
CELTX = "<html><head><title>The Lamp</title></head><body>{}</body></html>".format(
    "".join(
        f'<p class="{style.lower().replace(" ", "").removesuffix("ue")}">'
        f'<span class="note" text="a > b">Hm</span>{text}<br></p>'
        for style, text in PARAGRAPHS
    )
)
PDF = build_pdf(
    [
        build_text_page("The Lamp\n\nby Nobody"),
        build_text_page(FIRST_PAGE),
        build_text_page(SECOND_PAGE),
    ]
)
DATA_BY_FORMAT = {
    "text": (FIRST_PAGE + SECOND_PAGE).encode(),
    "fountain": FOUNTAIN.encode(),
    "final draft": FINAL_DRAFT.encode(),
    "pdf": PDF,
    "osf": OSF.replace("basestylename", "baseStyleName").encode(),
    "fade in": build_zip({"document.xml": OSF.replace("basestylename", "basestyle")}),
    "celtx": CELTX.encode(),
    "celtx project": build_zip(
        {"project.rdf": "<a/>", "script-a.html": "<p>Notes", "script-b.html": CELTX, "a.pdf": "?"}
    ),
    "highland": build_zip(
        {"Lamp.textbundle/text.md": FOUNTAIN, "Lamp.textbundle/resources/notes.txt": "Hm"}
    ),
}


@pytest.mark.parametrize("format_name", DATA_BY_FORMAT)
def test_every_format_gives_speeches_and_action_without_names_or_page_boilerplate(format_name):
    script = read_script(DATA_BY_FORMAT[format_name])
    assert script.lines == [
        "INT. LIGHTHOUSE - NIGHT",
        "Rain hammers the glass. DICK, 60, climbs the last step with a knife.",
        "(out of breath) Who put the f***ing lamp out? Was it you?",
        "FUCK OFF AND DIE!",
        "EXT. ROCKS - DAWN",
        "BLOOD EVERYWHERE",
        "Oh, Maud.",
    ]
    assert (script.kind, script.actions) == ("screenplay", {0, 1, 4, 5})


@pytest.mark.parametrize("format_name", ["text", "pdf"])
def test_lines_carry_the_printed_page(format_name):
    script = read_script(DATA_BY_FORMAT[format_name])
    assert [script.format_position(2), script.format_position(3)] == ["page 1", "page 2"]


def test_a_screenplay_without_pages_is_paged_by_the_standard_layout():
    script = read_script(b"INT. HALL - DAY\n\nMAUD\nHello.\n\n" * 110)
    assert script.format_position(-1) == "page 10"


def test_censored_words_are_not_parsed_as_fountain_emphasis():
    line = "F*** you, you f***ing sh*t, f**k it, *really*."
    script = read_script(f"INT. HALL - DAY\n\nMAUD\n{line}\n".encode())
    assert script.lines[1] == line.replace("*really*", "really")


def test_a_transcript_keeps_its_line_numbers_and_loses_its_timestamps():
    script = read_script(b"[00:01] Are you there?\n\n0:05\nI am here.\n")
    assert (script.lines, script.format_position(1)) == (["Are you there?", "I am here."], "line 4")


def test_a_transcript_in_capitals_loses_no_row_as_a_character_s_name():
    script = read_script(b"I WILL KILL\nTHEM ALL.\n\n" * 30)
    assert script.lines == ["I WILL KILL", "THEM ALL."] * 30


def test_a_transcript_on_one_line_is_split_into_sentences():
    assert read_script(b"Are you there? I am. " * 50).lines == ["Are you there?", "I am."] * 50


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (build_pdf([SCANNED_PAGE, SCANNED_PAGE]), "This PDF is a scanned picture.*OCR"),
        (
            build_pdf([build_text_page(FIRST_PAGE), SCANNED_PAGE, build_text_page(SECOND_PAGE)]),
            "Page 2 of this PDF is a scanned",
        ),
        (PDF[:-300], "cut off"),
        (b"%PDF-1.4\nnothing\n%%EOF", "damaged"),
        (FINAL_DRAFT[:-300].encode(), "cut off"),
    ],
    ids=["scan", "scanned page", "short pdf", "broken pdf", "short final draft"],
)
def test_a_screenplay_that_cannot_be_read_completely_is_rejected(data, cause):
    with pytest.raises(UnreadableScript, match=cause):
        read_script(data)


@pytest.mark.parametrize("format_name", DATA_BY_FORMAT)
def test_lines_carry_their_scene_and_speaker(format_name):
    script = read_script(DATA_BY_FORMAT[format_name])
    assert script.speakers == (None, None, "DICK", "MAUD", None, None, "DICK")
    assert script.scenes == ("INT. LIGHTHOUSE - NIGHT",) * 4 + ("EXT. ROCKS - DAWN",) * 3


def test_a_celtx_project_with_two_screenplays_is_rejected():
    with pytest.raises(UnreadableScript, match="several scripts"):
        read_script(build_zip({"script-a.html": CELTX, "script-b.html": CELTX}))


def test_an_essay_is_rejected_but_narration_is_read():
    sentence = "When I first rented the plot beside the railway, I assumed that my work"
    essay = f"{sentence} would consist mainly of planting and of watering the beans. " * 40
    with pytest.raises(UnreadableScript, match="nobody speaks"):
        read_script(essay.encode())
    assert len(read_script(f"{sentence} was easy.\nIt was not.\n".encode() * 40).lines) == 80
