import gzip

import pytest

from ml.scripts import UnreadableScript, read_script
from tests.ml.scripts import writers
from tests.ml.scripts.writers import build_cues, write_srt

CUES = [
    (2, "Who left the gate open?"),
    (65, "The goats & I,\nwe did it."),
    (70, "1984"),
    (3725, "Well, shit. (sighs)"),
]
LINES = ["Who left the gate open?", "The goats & I, we did it.", "1984", "Well, shit. (sighs)"]
FILM = build_cues(f"The ferry leaves at {hour} tonight." for hour in range(200))


def read_text(text):
    return read_script(text.encode())


@pytest.mark.parametrize("write", writers.SUBTITLE_WRITERS)
def test_every_subtitle_format_gives_the_same_lines_and_times(write):
    script = read_text(write(CUES))
    assert (script.kind, script.lines) == ("subtitles", LINES)
    assert [script.format_position(0), script.format_position(3)] == ["00:00:02", "01:02:05"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_the_encoding_makes_no_difference(encoding):
    text = write_srt([*CUES, (3730, "It’s Zoë’s café.")])
    assert read_script(text.encode(encoding)).lines == [*LINES, "It's Zoë's café."]


@pytest.mark.parametrize("write", [write_srt, writers.write_vtt, writers.write_ass])
@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\r\r\n", " \n"])
def test_line_ends_make_no_difference(write, line_end):
    assert read_text(write(CUES).replace("\n", line_end)).lines == LINES


@pytest.mark.parametrize(
    "timing",
    [
        "2\n00:00:05.000 --> 00:00:06.000\n",
        "2\n00:00:05,000 -> 00:00:06,000 \n",
        "2\n00: 00: 05,000 -> 00: 00: 06,000\n",
        "2 0:0:5,0-->0:0:6,0 ",
        "00:00:05,000 --> 00:00:06,###  X1:000 X2:719 Y1:002 Y2:479\n",
        "2\n\n00:00:05,000 --> 00:00:06,000\n\n",
    ],
)
def test_a_malformed_timing_line_still_starts_a_cue(timing):
    script = read_text(f"{write_srt(CUES[:1])}{timing}Not me.\n")
    assert (script.lines, script.positions) == ([LINES[0], "Not me."], [2, 5])


@pytest.mark.parametrize("write", [write_srt, writers.write_vtt])
@pytest.mark.parametrize("timestamp", ["00:00:02", "00:01:05"])
def test_dialogue_under_an_unreadable_timing_line_is_kept(write, timestamp):
    text = write([(2, "Fuck one."), (65, "Fuck two."), (70, "Fine.")]).replace(timestamp, "??")
    assert " ".join(read_text(text).lines).count("Fuck") == 2


def test_a_title_above_the_first_cue_is_not_dialogue():
    assert (
        read_text(f"The Goats (2031)\nFor the hard of hearing\n\n{write_srt(CUES)}").lines == LINES
    )


def test_roll_up_captions_count_each_line_once_even_when_it_is_said_twice():
    lines = ["get off the roof", "no", "no", "get off the roof", "fine"]
    assert read_text(writers.write_youtube_vtt(build_cues(lines * 30))).lines == lines * 30


def test_three_row_roll_up_captions_count_each_line_once():
    rows = [f"row number {number}." for number in range(90)]
    cues = build_cues("\n".join(rows[max(end - 3, 0) : end]) for end in range(1, 91))
    assert read_text(write_srt(cues)).lines == rows


def test_a_line_repeated_in_ordinary_subtitles_counts_each_time():
    assert read_text(write_srt(build_cues(["Fuck!\nFuck!"] * 50))).lines == ["Fuck! Fuck!"] * 50


def test_ass_layers_comments_and_drawings_are_not_dialogue():
    extra = (
        "Dialogue: 1,0:00:02.00,0:00:04.00,Outline,,0,0,0,,Who left the gate open?{check this}\n"
        "Comment: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,fix the timing\n"
        "Dialogue: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,{\\p1}m 0 0 l 9 9{\\p0}\n"
    )
    assert read_text(writers.write_ass(CUES) + extra).lines == LINES


def test_english_is_taken_from_a_file_of_several_languages():
    sami_text = "<SAMI><BODY><SYNC Start=1><P Class=FRCC>Oui.<P Class=ENCC>Yes.</BODY></SAMI>"
    ttml_text = (
        '<tt><body><div xml:lang="fr"><p begin="1s">Oui.</p></div>'
        '<div xml:lang="en-GB"><p begin="1s">Yes.&nbsp;</p></div></body></tt>'
    )
    assert read_text(sami_text).lines == read_text(ttml_text).lines == ["Yes."]


@pytest.mark.parametrize("write", [writers.write_scc, writers.write_ttml])
def test_a_broadcast_timecode_that_starts_at_one_hour_is_reset(write):
    assert (
        read_text(write([(3600 + start, text) for start, text in CUES])).format_position(0)
        == "00:00:02"
    )


@pytest.mark.parametrize("write", writers.SUBTITLE_WRITERS)
def test_a_file_truncated_in_a_cue_is_rejected(write):
    text = write(FILM)
    end = text.rindex(" 942c") - 1 if write is writers.write_scc else text.rindex("tonight") + 3
    with pytest.raises(UnreadableScript, match="cut off"):
        read_text(text[:end])


@pytest.mark.parametrize("tail", ["5", "5\n", "5\n01:02:", "5\n01:02:09,000 --> 0"])
def test_a_file_truncated_in_a_timing_line_is_rejected(tail):
    with pytest.raises(UnreadableScript, match="cut off"):
        read_text(write_srt(CUES) + tail)


def test_a_file_truncated_in_a_word_is_rejected_however_late():
    with pytest.raises(UnreadableScript, match="cut off"):
        read_text(
            write_srt([(start + 5000, text) for start, text in FILM]).removesuffix("ght.\n\n")
        )


def test_a_complete_film_may_end_without_a_full_stop():
    film = write_srt([(start + 5000, text) for start, text in FILM]).rstrip("\n.")
    assert len(read_text(film).lines) == len(FILM)


@pytest.mark.parametrize("patch", [bytes(600), bytes(range(256))])
def test_a_file_with_a_corrupt_block_is_rejected(patch):
    data = write_srt(FILM).encode()
    with pytest.raises(UnreadableScript, match="damaged"):
        read_script(data[:5000] + patch + data[5600:])


def test_a_file_that_changes_encoding_halfway_is_rejected():
    with pytest.raises(UnreadableScript, match="encodings are mixed"):
        read_script(write_srt(FILM[:100]).encode("utf-16") + write_srt(FILM[100:]).encode())


@pytest.mark.parametrize(
    "compress",
    [
        gzip.compress,
        lambda data: writers.build_zip({"film": data}),
        lambda data: writers.build_zip({"a/film.srt.gz": gzip.compress(data)}),
        lambda data: writers.build_zip(
            {"f.srt": data, "readme.txt": "Hi", "__MACOSX/._f.srt": "\0"}
        ),
        lambda data: writers.build_zip(
            {"f.en.srt": data, "f.fr.srt": data * 2, "f.forced.srt": "?"}
        ),
    ],
)
def test_a_compressed_script_reads_as_the_plain_one_unless_truncated(compress):
    compressed = compress(write_srt(CUES).encode())
    assert read_script(compressed).lines == LINES
    with pytest.raises(UnreadableScript, match="cut off"):
        read_script(compressed[:-12])


def test_the_discs_in_a_zip_are_joined_in_order():
    script = read_script(
        writers.build_zip({"f.CD2.srt": write_srt(CUES[:1]), "f.CD1.srt": write_srt(CUES)})
    )
    assert (script.lines, script.positions[-1]) == ([*LINES, LINES[0]], 3727)


def test_a_time_may_have_six_fraction_digits():
    assert read_text(write_srt(CUES).replace(",000", ",000250")) == read_text(write_srt(CUES))


def test_sami_without_a_wrapper_is_read_to_its_last_cue_but_an_unclosed_wrapper_is_rejected():
    unclosed = writers.write_sami(CUES).removesuffix("</BODY></SAMI>")
    assert read_text(unclosed.removeprefix("<SAMI><BODY>")).lines == LINES
    with pytest.raises(UnreadableScript, match="cut off"):
        read_text(unclosed)


def test_nested_ttml_times_add():
    script = read_text(
        '<tt><body begin="1m"><div begin="00:10:00.5"><p begin="2.5s">One.</p>'
        '<p><span begin="9s">Two.</span></p></div></body></tt>'
    )
    assert script.positions == [663, 669]


@pytest.mark.parametrize(
    ("write", "template"),
    [
        (write_srt, '<font color="#00ff00">{}</font>'),
        (writers.write_ass, "{{\\c&H00FF00&}}{}{{\\r}}"),
    ],
)
@pytest.mark.parametrize("repeat_count", [1, 2])
def test_a_karaoke_line_counts_once_for_each_time_it_is_said(write, template, repeat_count):
    words = ["Who", "left", "that", "kite?"]
    highlighted = [
        " ".join(template.format(word) if word == active else word for word in words)
        for active in ("Who", None, "left", "that", "kite?")
    ]
    script = read_text(write(build_cues(highlighted * repeat_count)))
    assert script.lines == ["Who left that kite?"] * repeat_count


def test_a_line_repeated_in_italics_counts_twice():
    assert (
        read_text(write_srt(build_cues(["<i>Get down!</i>", "Get down!"]))).lines
        == ["Get down!"] * 2
    )


def test_word_by_word_captions_count_each_word_once():
    words = ["Who", "left", "that", "kite?"]
    cues = build_cues([" ".join(words[:end]) for end in range(1, 5)] * 20)
    assert read_text(write_srt(cues)).lines == ["Who left that kite?"] * 20


def test_a_cue_with_the_same_times_and_text_counts_once():
    assert read_text(write_srt([CUES[0], *CUES])).lines == LINES


@pytest.mark.parametrize(
    ("ticks", "first_end", "second_cue", "last_cue"),
    [
        (0, "00:11.000", "00:09.000 --> 00:11.000", "00:15.000 --> 00:16.000"),
        (0, "00:10.000", "00:10.000 --> 00:11.000", "00:15.000 --> 00:16.000"),
        (900_000, "00:10.000", "00:00.000 --> 00:01.000", "00:05.000 --> 00:06.000"),
    ],
    ids=["repeated", "split", "local times"],
)
def test_a_cue_that_crosses_an_hls_boundary_counts_once(ticks, first_end, second_cue, last_cue):
    header = "WEBVTT\nX-TIMESTAMP-MAP=LOCAL:00:00:00.000,MPEGTS:{}\n\n".format
    script = read_text(
        f"{header(0)}00:09.000 --> {first_end}\nDuck!\n"
        f"{header(ticks)}{second_cue}\nDuck!\n\n{last_cue}\nDuck!\n"
    )
    assert (script.lines, script.positions) == (["Duck!", "Duck!"], [9, 15])


@pytest.mark.parametrize(
    "ending", ["Timing: Heron\nTranscript: Wren", "Visit us at kites.example.com", "Bye.\n\n  \t "]
)
def test_a_complete_episode_may_end_in_a_credit_or_padding(ending):
    assert len(read_text(write_srt([*FILM, (603, ending)]).rstrip("\n")).lines) >= len(FILM)


def test_terminal_colour_codes_are_removed():
    assert read_text(write_srt([(1, "\x1b[32mHello.\x1b[0m")])).lines == ["Hello."]
