import io
import zipfile

import pytest
from bs4 import BeautifulSoup
from django.template.loader import render_to_string

from ml.storage import write_model_directory
from ml.types import DIALOGUE_DISCLAIMER, format_disclaimer
from ratings.models import ModelVersion

pytestmark = pytest.mark.django_db


@pytest.fixture
def write_active_model(settings, tmp_path):
    settings.MODELS_DIR = tmp_path
    ModelVersion.objects.create(directory_name="mine", is_active=True)
    return lambda figures: write_model_directory(
        tmp_path / "mine", "svm", b"weights", figures=figures
    )


def test_accuracy_shows_the_shipped_models_figures(client):
    figures = ModelVersion.get_active().info.figures["cross_validation"]
    html = client.get("/accuracy/").text
    assert f"{figures['films']:,} films" in html
    assert "{count:,} of {of:,}".format(**figures["safety"]["r_called_mild"]) in html
    assert DIALOGUE_DISCLAIMER in html


def test_accuracy_follows_the_active_model_whatever_figures_it_lacks(client, write_active_model):
    figure = {"value": 61.5, "low": 55.0, "high": 68.0}
    scores = {"films": 40, "accuracy": figure, "weighted_f1": figure, "macro_f1": figure}
    info = write_active_model(
        {"test": {"films": 40, "as_issued": scores, "today": None, "topics": None}}
    )
    html = client.get("/accuracy/").text
    assert "61.5%" in html
    assert info.version in html
    assert "Topics are harder" not in html


def test_accuracy_has_a_row_for_each_basis_and_for_episodes(client, write_active_model):
    def build_figure(value):
        return {"value": value, "low": value - 1, "high": value + 1}

    metrics = {
        "films": 1200,
        "today": {"accuracy": build_figure(71.5)},
        "safety": {"mild_clear_pg": build_figure(52)},
    }
    episodes = {
        "episodes": 800,
        "rated": build_figure(98),
        "weighted_f1": build_figure(74),
        "safety": {"TV-MA episodes that clear PG-13": build_figure(2)},
    }
    write_active_model(
        {"cross_validation": metrics, "bases": {"Plot summary": metrics}, "episodes": episodes}
    )
    page = BeautifulSoup(client.get("/accuracy/").text, "html.parser")
    rows = {row.th.text: [cell.text for cell in row.select("td")] for row in page.select("tr")}
    assert rows["Plot summary"][:3] == ["1,200", "71.5% (70.5–72.5)", "not measured"]
    assert "52.0% (51.0–53.0)" in rows["Plot summary"]
    assert rows["Episodes that get a rating"] == ["98.0% (97.0–99.0)"]
    assert rows["TV-MA episodes that clear PG-13"] == ["2.0% (1.0–3.0)"]
    assert format_disclaimer(["plot", "certificates"]) in page.text


def test_a_model_without_figures_says_so(client, write_active_model):
    write_active_model({})
    assert "has not been measured" in client.get("/accuracy/").text


def test_a_missing_model_is_reported(client, write_active_model):
    assert "No model can be read" in client.get("/accuracy/").text
    for response in (client.get("/demo/"), client.post("/rate/", {"text": "Hello"})):
        assert response.status_code == 503
        assert "model cannot be read" in response.text


@pytest.mark.parametrize("browser", ["chrome", "firefox"])
def test_the_extension_can_be_downloaded(client, browser):
    url = f"/extension/matinee-{browser}.zip"
    assert url in client.get("/extension/").text
    assert "manifest.json" in zipfile.ZipFile(io.BytesIO(client.get(url).content)).namelist()


def test_there_is_no_zip_for_other_browsers(client):
    assert client.get("/extension/matinee-mosaic.zip").status_code == 404


def test_the_error_page_needs_no_request_or_database(django_assert_num_queries):
    with django_assert_num_queries(0):
        assert "Something went wrong" in render_to_string("500.html")
