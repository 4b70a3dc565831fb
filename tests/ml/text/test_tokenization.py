import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.profanity import classify_profanity, mask_profanity
from ml.rating import analyse_script
from ml.scripts import read_file
from ml.text.language import detect_foreign_language
from ml.text.splitting import split_words
from ml.text.tokenization import find_coarse_words, tokenize_script
from tests.ml.factories import NEUTRAL_LINES, make_timed_script

SPANISH = [
    "Mañana vamos a buscar a tu hermano al puerto.",
    "No quiero que nadie sepa dónde estamos escondidos.",
    "¿Por qué nunca me dices la verdad cuando te pregunto?",
]
RUSSIAN = ["Завтра мы поедем в город за хлебом.", "Почему ты никогда не говоришь мне правду?"]


def count_profanity(*lines):
    return dict(analyse_script(make_timed_script(lines)).coarse_words)


def test_tokens_record_their_line_and_whether_they_are_bracketed():
    words = tokenize_script(make_timed_script(["[Door slams] He'll go.", "(unclosed", "Next"]))
    assert [words.spellings[i] for i in words.ids] == [
        *("door", "slams", "he", "ll", "go", "unclosed", "next")
    ]
    assert words.lines.tolist() == [0, 0, 0, 0, 0, 1, 2]
    assert words.in_brackets.tolist() == [True, True, False, False, False, True, False]


@pytest.mark.parametrize(
    "word",
    [
        *("FUCK", "fuckin'", "motherfucker", "abso-fucking-lutely", "f***", "F**K", "f*cking"),
        *("f---", "f--k", "f___", "f#@%", "f*****g", "mother******", "*fuck*", "fuck…"),
        *("f--", "f-ck", "F-CKING", "f--ing", "motherf--er", "f..k", "f@ck", "clusterf*ck"),
    ],
)
def test_an_f_word_counts_however_it_is_spelt(word):
    assert count_profanity(f"Oh, {word} no") == {"f-word": 1}


@pytest.mark.parametrize(
    "word",
    [
        *("[bleep]", "(BLEEP)", "[ __ ]", "[\xa0__\xa0]", "****", "z****", "[beep]", "*beep*"),
        *("<beep>", "[censored]", "(expletive deleted)", "***", "@#$%!", "$#!%", "#@!$%&", "BEEP"),
        *("[beep]ing", "***ing", "____", "----", "f--"),
    ],
)
def test_a_bleep_is_profanity_but_no_f_word(word):
    assert count_profanity(f"What the {word}?") == {"bleep": 1}


@pytest.mark.parametrize(
    "line",
    [
        *("Mr Fukuda of Scunthorpe assessed the class.", "What the f--", "I f-f-forgot."),
        *("## La la la ##", "** Sing as* **", "[ ** ]", "[robot bleeping]", "Play it in F#."),
        *("Shiitake or shitake?", "If--- if only.", "A coon dog", "A chink of light"),
        *("[beep]", "[Beep] You have two messages.", "Speak after the tone. [beep]", "***"),
        *("*****", "* * *", "*** THE END ***", "[monitor bleep]", "The letter was censored."),
        *("My f-- my father.", "F-A-L-K", "An F-16", "Mr. Van Dyke", "A Maine Coon", "[Gun Cocks]"),
        *("Harshit, come.", "HARSHIT!", "Yamashita", "Ask Carrie Coon.", "To Coon Rapids, then."),
        *("The cock crowed.", "She cocks her head.", "[cocks rifle]", "He washit by a pinprick."),
        *("She will prick her finger.", "Japan, Assam and Pissarro", "Ask Dr. Slutsky."),
    ],
)
def test_similar_clean_words_are_not_profanity(line):
    assert count_profanity(line) == {}


@pytest.mark.parametrize(
    ("line", "category"),
    [
        *((line, "profanity") for line in ("youbastard", "Bastardwho", "PERFECTASSHOLE", "sh-t")),
        *((line, "profanity") for line in ("topiss off", "kiss myass", "utterprick", "Sh!t")),
        *((line, "obscenity") for line in ("awhore", "slutlike her", "Suck my cock.", "A pussy!")),
        *((line, "slur") for line in ("You dyke.", "Get out, coon.", "You Coon!", "A DYKE, HUH?")),
    ],
)
def test_insults_count_when_joined_censored_or_ambiguous(line, category):
    assert count_profanity(line) == {category: 1}


@pytest.mark.parametrize(
    ("word", "innocent_line", "literal_line"),
    [
        ("dope", "He's a dope.", "He's a dope dealer."),
        ("stoned", "Stoned to death.", "Are you stoned?"),
        ("virgin", "A Virgin with child.", "He is still a virgin."),
        ("weed", "Buy weed killer.", "We smoke weed."),
    ],
)
def test_an_innocent_sense_becomes_another_token(word, innocent_line, literal_line):
    words = tokenize_script(make_timed_script([innocent_line, literal_line]))
    is_match = words.map_to_tokens([spelling == word for spelling in words.spellings], bool)
    assert words.lines[is_match].tolist() == [1]


def test_coarse_word_spans_index_the_original_line():
    line = "Café, Van Dyke? F-ck the [beep] kite, youbastard."
    assert [(line[start:end], category) for start, end, category in find_coarse_words(line)] == [
        *(("F-ck", "f-word"), ("beep", "bleep"), ("youbastard", "profanity"))
    ]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.lists(
            st.sampled_from([*"f-*#@$!_[]( .éA", "ck", "beep", "cock", "gun", "van ", "dyke"])
        ),
        min_size=1,
        max_size=4,
    )
)
def test_coarse_word_spans_agree_with_the_counts(pieces):
    lines = list(map("".join, pieces))
    categories = Counter(word.category for line in lines for word in find_coarse_words(line))
    assert categories == count_profanity(*lines)
    assert categories == tokenize_script(make_timed_script(lines)).coarse_counts


def test_masking_hides_profanity_and_nothing_else():
    assert mask_profanity("Fucking classy, you ASSHOLE.") == "F****** classy, you A******."


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("fuckshit *#_-[]()é\1", max_size=30), min_size=1, max_size=5))
def test_any_text_splits_into_words_on_its_own_lines(lines):
    words = tokenize_script(make_timed_script(lines))
    assert all(words.spellings[i].isalpha() for i in words.ids)
    assert set(words.lines.tolist()) <= set(range(len(lines)))
    assert all(len(mask_profanity(line)) == len(line) for line in lines)


def test_an_overlong_word_is_not_classified():
    assert classify_profanity("fu" * 1_000_000) is None


@pytest.mark.parametrize(
    ("lines", "language"),
    [
        (SPANISH * 50, "Spanish"),
        (RUSSIAN * 50, "Russian"),
        (NEUTRAL_LINES * 40 + SPANISH * 30, "Spanish"),
        ((NEUTRAL_LINES + SPANISH) * 40, "Spanish"),
        (NEUTRAL_LINES * 60 + SPANISH * 3, None),
        (["[dramatic music playing]", "[engine revving loudly]", "Run!"] * 50, None),
        ([f"{RUSSIAN[0]} {line}" for line in NEUTRAL_LINES] * 40, None),
    ],
)
def test_a_language_is_detected_when_much_of_the_film_is_in_it(lines, language):
    assert detect_foreign_language(make_timed_script(lines)) == language


@pytest.mark.shared
@pytest.mark.parametrize("language", ["Chinese", "French", "German"])
def test_real_foreign_subtitles_are_detected(shared, language):
    script = read_file(shared / "formats" / "not-english" / f"{language.lower()}.srt")
    assert detect_foreign_language(script) == language


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 2**32), st.integers(0, 4000))
def test_word_ids_agree_with_a_regex_split(seed, word_count):
    generator = random.Random(seed)
    text = " ".join(
        "".join(generator.choices("abC", k=generator.randint(1, 12))) for _ in range(word_count)
    )
    split = split_words(text.encode())
    assert [split.spellings[index] for index in split.ids] == text.lower().split()
    assert len(set(split.spellings)) == len(split.spellings)


def test_a_text_longer_than_one_chunk_keeps_its_lines_and_counts():
    words = tokenize_script(make_timed_script(["Well, [door slams] oh shit.", "Go."] * 40_000))
    assert [words.spellings[index] for index in words.ids[-2:]] == ["shit", "go"]
    assert words.lines[-2:].tolist() == [79_998, 79_999]
    assert (words.coarse_counts, words.in_brackets.sum()) == ({"profanity": 40_000}, 80_000)
