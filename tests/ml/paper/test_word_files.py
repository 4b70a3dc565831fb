import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.paper.embeddings import read_embeddings
from ml.paper.threshold import read_bad_words
from ml.types import TrainingInputError

VECTORS = "the 0.5 -1\nrare 3 3\ncat 2e-1 4\n"


@pytest.mark.parametrize(
    "content",
    [
        VECTORS.encode(),
        VECTORS.encode("utf-8-sig"),
        VECTORS.encode("utf-16"),
        VECTORS.replace("\n", " \r\n\r\n").encode(),
        VECTORS.replace(" ", "\t").encode(),
        b"3 2\n" + VECTORS.encode(),
        b"\n3 2\n" + VECTORS.encode(),
        VECTORS.replace("rare", "cat name@example.org").encode(),
        VECTORS.replace("rare", "\xa0").encode(),
    ],
)
def test_vectors_are_parsed_in_each_encoding_and_format(content, tmp_path):
    (tmp_path / "glove.txt").write_bytes(content)

    words, vectors = read_embeddings(tmp_path / "glove.txt", {"the", "cat", "dog"})

    assert words == ["the", "cat"]
    assert vectors.ravel().tolist() == pytest.approx([0.5, -1, 0.2, 4])


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "none of the films' words"),
        ("the 1 2 3\ncat 1", "Line 2"),
        ("the 1 2 3\ncat 1 2", "Line 2"),
        ("the one two", "not a readable GloVe"),
        ("the 1 nan", "not finite"),
    ],
)
def test_malformed_vectors_raise_an_error_with_the_cause(text, expected_message, tmp_path):
    (tmp_path / "glove.txt").write_text(text)

    with pytest.raises(TrainingInputError, match=expected_message):
        read_embeddings(tmp_path / "glove.txt", {"the", "cat"})


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from([b"the", b" ", b"\n", b"1", b"-.5", b"\xff", b"\0"])).map(b"".join))
def test_any_file_gives_one_vector_per_word_or_an_error_with_its_path(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any-vectors.txt"
    path.write_bytes(content)
    try:
        words, vectors = read_embeddings(path, {"the"})
    except TrainingInputError as error:
        assert path.name in str(error)
    else:
        assert words == ["the"] and len(vectors) == 1 and vectors.size


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_bad_words_are_parsed_without_their_definitions(encoding, tmp_path):
    (tmp_path / "bad.txt").write_text("Damn \r\n\r\narse - butt\r\nson of a\r\na55\r\n", encoding)

    assert read_bad_words(tmp_path / "bad.txt") == {"damn", "arse"}
