"""Run the server's readers of extension/rules/ on the cases that rules/*.test.js also run."""

import json
from pathlib import Path

import pytest

from ratings.answers.age_limits import evaluate_limits, get_age_limits, get_youngest_age
from ratings.answers.types import Answer
from ratings.domain.labels import map_label_to_certificate


def load_cases(filename):
    return json.loads((Path(__file__).parent / "rules" / filename).read_bytes())


@pytest.mark.parametrize("case", load_cases("label-cases.json"))
def test_labels_map_to_certificates(case):
    actual = {label: map_label_to_certificate(label) for label in case["labels"]}
    assert actual == dict.fromkeys(case["labels"], case["certificate"])


@pytest.mark.parametrize("case", load_cases("age-limit-cases.json"))
def test_ages_map_to_limits(case):
    for age in case["ages"]:
        assert get_age_limits(age) == (case["limit"], case["topics"])


@pytest.mark.parametrize("case", load_cases("limit-cases.json"), ids=lambda case: case["name"])
def test_answers_are_compared_with_limits(case):
    answer = Answer(**case["answer"])
    assert evaluate_limits(answer, *get_age_limits(case["age"]))._asdict() == case["expected"]
    assert get_youngest_age(answer) == case["youngest_age"]
