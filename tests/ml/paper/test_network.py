import numpy as np
import pytest
import torch

from ml.paper.inputs import EMOTIONS, GENRES, build_emotion_vector, extract_dialogue_words
from ml.paper.network import AttentiveLstm, EncodedFilm, PaperNetwork
from ml.paper.neural import FilmEncoder
from ml.paper.presets import PRESETS
from ml.scripts import Script
from ml.types import Facts


def test_attention_follows_the_papers_formula():
    torch.manual_seed(0)
    reader = AttentiveLstm(dimensions=3, units=4).requires_grad_(False)
    vectors = torch.randn(6, 1, 3)
    padding = torch.tensor([[False]] * 4 + [[True]] * 2)

    states = reader.lstm(vectors[:4])[0][:, 0].numpy()
    w, b = reader.attention.project.weight.numpy(), reader.attention.project.bias.numpy()
    v = reader.attention.v.weight[0].numpy()
    exponentials = np.exp([v @ np.tanh(w @ h + b) for h in states])
    weights = exponentials / exponentials.sum()

    assert reader.compute_attention(vectors, padding)[1][:, 0] == pytest.approx(
        [*weights, 0, 0], abs=1e-6
    )
    assert reader(vectors, padding)[0] == pytest.approx(weights @ states, abs=1e-6)


@pytest.mark.parametrize("convolutional", [False, True])
@pytest.mark.parametrize("length", [1, 2, 7, 40])
def test_padding_does_not_change_the_output(convolutional, length):
    torch.manual_seed(length)
    vectors = torch.randn(20, 5)
    vectors[0] = 0
    network = PaperNetwork(
        vectors, convolutional=convolutional, extras=2, units=8, dropout=0.3
    ).eval()
    film, longer = (EncodedFilm(torch.randint(20, (size,)), torch.rand(2)) for size in (length, 90))

    torch.testing.assert_close(network([longer, film])[1], network([film])[0])


@pytest.mark.parametrize(
    ("name", "extras"),
    [
        ("lstm", 0),
        ("lstm-emotion", 10),
        ("lstm-genre", 24),
        ("lstm-emotion-genre", 34),
        ("cnn", 34),
    ],
)
def test_each_variant_takes_its_own_inputs(name, extras):
    assert len(FilmEncoder(name, [], PRESETS["small"])(["hello"], Facts()).extras) == extras


def test_only_the_first_ten_thousand_words_are_read():
    encoder = FilmEncoder("lstm", ["first", "late"], PRESETS["paper"])

    words = encoder(["first", *["unknown"] * 9_999, "late"], Facts()).words

    assert words.tolist() == [1] + [0] * 9_999


def test_genres_are_recognised_in_any_letter_case():
    encoder = FilmEncoder("lstm-genre", [], PRESETS["small"])

    extras = encoder([], Facts(genres=("SCI-FI", "Drama", "Cooking"))).extras

    assert [GENRES[index] for index in extras.nonzero()] == ["drama", "sci-fi"]


def test_emotions_are_percentages_of_all_words():
    percentages = dict(
        zip(EMOTIONS, build_emotion_vector(["abandon", "the", "of", "a"]), strict=True)
    )

    assert {
        name: percentage for name, percentage in percentages.items() if percentage
    } == dict.fromkeys(["fear", "sadness", "negative"], 25)


def test_a_screenplays_action_is_not_dialogue():
    script = Script(["She runs.", "Wait, Tom!"], [1, 1], "screenplay", frozenset({0}))

    assert extract_dialogue_words(script) == ["wait", "tom"]


def test_batches_are_padded_to_eight_lengths_per_power_of_two():
    network = PaperNetwork(torch.zeros(2, 1), convolutional=False, extras=0, units=1, dropout=0)
    films = [
        EncodedFilm(torch.ones(size, dtype=int), torch.zeros(0)) for size in range(4097, 8192, 37)
    ]

    assert len({len(network.embed_words([film])[0]) for film in films}) == 8
