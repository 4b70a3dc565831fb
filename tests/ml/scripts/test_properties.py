from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ml.scripts import Script, UnreadableScript, read_script, srt
from ml.scripts.writing import write_script
from tests.ml.scripts import writers
from tests.ml.scripts.test_screenplays import DATA_BY_FORMAT
from tests.ml.scripts.test_subtitles import CUES

deterministic = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
# SCC and PDF are left out because each read starts a process.
WRITERS = [write for write in writers.SUBTITLE_WRITERS if write is not writers.write_scc]
SEEDS = [
    *(write(CUES).encode() for write in WRITERS),
    *(DATA_BY_FORMAT[form] for form in ("text", "fountain", "final draft", "celtx", "osf")),
    writers.build_zip({"film.srt": writers.write_srt(CUES)}),
]
SYNTAX_TOKENS = [
    *"<>{}[]()&;:,.|*_-#\\/\n\r\t\f\0 0",
    "-->",
    "\n\n",
    "<i>",
    "INT. ",
    "&#0;",
    "é",
    "²",
    "٣",
]
words = st.sampled_from(["we", "Go", "home,", "42", "café", "f***", "[bleep]", "R&D", "it's", "-"])
sentences = st.lists(words, min_size=1, max_size=8).map(lambda items: " ".join(items) + ".")


@deterministic
@given(st.sampled_from(WRITERS), st.lists(sentences, min_size=2, max_size=12, unique=True))
def test_every_format_round_trips(write, lines):
    cues = writers.build_cues(lines, step=601)
    script = read_script(write(cues).encode())
    assert list(zip(script.positions, script.lines, strict=True)) == cues


@settings(deterministic, max_examples=600)
@given(st.sampled_from(SEEDS), st.data())
def test_a_mutated_file_is_rejected_or_parsed_into_a_valid_script(seed, data):
    patches = st.sampled_from(SYNTAX_TOKENS).map(str.encode) | st.binary(max_size=4)
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(seed)))
        seed = seed[:start] + data.draw(patches) + seed[start + data.draw(st.integers(0, 9)) :]
    with suppress(UnreadableScript):
        script = read_script(seed)
        assert len(script.lines) == len(script.positions) > max(script.actions, default=0)
        assert all(line and "\n" not in line and "\0" not in line for line in script.lines)
        assert min(script.positions) >= 0


noise = st.lists(
    st.sampled_from([*SYNTAX_TOKENS, "Subtitles by ", "www.example.com", "I", "l", "NOTE"])
)


@settings(deterministic, max_examples=300)
@given(noise.map("".join), noise.map("".join))
def test_cleaning_never_drops_an_f_word(before, after):
    text = writers.write_srt(writers.build_cues(["Hello.", f"{before} fuck {after}", "Bye."]))
    with suppress(UnreadableScript):
        assert "fuck" in " ".join(read_script(text.encode()).lines)


written_lines = st.lists(
    st.sampled_from(
        ["Go", "we are", "INT.", "CUT TO:", "12.", "*no*", "f***", "(a)", "#", "=", "!"]
    ),
    min_size=1,
    max_size=4,
).map(" ".join)


@settings(deterministic, max_examples=300)
@given(st.lists(st.tuples(written_lines, st.sampled_from([None, "ANN", "DR. NO, JR"])), max_size=6))
def test_a_written_screenplay_reads_the_same(elements):
    elements = [("INT. HALL - DAY", None), ("Ann is here.", "ANN"), *elements]
    lines, speakers = zip(*elements, strict=True)
    actions = frozenset(index for index, speaker in enumerate(speakers) if not speaker)
    scenes = lines[:1] * len(lines)
    script = Script(list(lines), [1] * len(lines), "screenplay", actions, scenes, speakers)
    assert read_script(write_script(script).encode()) == script


@deterministic
@given(st.lists(st.tuples(st.integers(0, 3), written_lines), min_size=1, max_size=6).map(sorted))
def test_written_subtitles_read_the_same(cues):
    script = Script([line for _, line in cues], [start for start, _ in cues])
    assert read_script(write_script(script).encode()) == script


@settings(deterministic, max_examples=300)
@given(st.integers(0, 200), st.sampled_from([*SYNTAX_TOKENS, "\n0:9 -> 0:10\n"]), st.integers(0, 3))
def test_the_strict_srt_parser_agrees_with_the_general_one(start, patch, length):
    text = writers.write_srt(CUES)
    text = (text[:start] + patch + text[start + length :]).replace("\0", "").replace("\r", "")
    with suppress(UnreadableScript):
        if cues := srt.read_regular_srt(text.encode()):
            assert cues.to_script() == srt.read_cues(text).to_script()
