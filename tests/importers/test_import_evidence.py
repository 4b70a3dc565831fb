import lzma
from functools import partial

import pytest

from ratings.models import CountryCertificate, Plot, StaleTitle
from tests.factories import make_film

IMDB_ID = "tt0000101"


@pytest.fixture(autouse=True)
def _create_film(db):
    make_film(imdb_id=IMDB_ID)


def test_a_long_compressed_plot_is_stored_once_and_queued(run_command, tmp_path):
    plot = "An owl, a hat. " * 3000 + "\n" + "The end."
    with lzma.open(tmp_path / "plots.csv.xz", "wt") as file:
        file.write(f'imdb_id,article,plot\n{IMDB_ID},Owl (film),"{plot}"\ntt0000404,,Stray.\n')
    result = run_command("import_plots", tmp_path / "plots.csv.xz")
    assert not result.failed
    assert "Plots: 1, new or changed: 1, plots of titles not in the catalogue: 1" in result.output
    assert Plot.objects.values_list("text", "article").get() == (plot, "Owl (film)")
    assert StaleTitle.objects.all().delete()[0] == 1
    assert "new or changed: 0" in run_command("import_plots", tmp_path / "plots.csv.xz").output
    assert not StaleTitle.objects.exists()


def test_a_changed_plot_replaces_the_old_one_and_an_empty_cell_does_not(import_csv):
    for plot in ("An owl.", "A heron.", ""):
        assert not import_csv("imdb_id,plot", f"{IMDB_ID},{plot}", command="import_plots").failed
    assert Plot.objects.get().text == "A heron."


def test_certificates_are_stored_once_and_invalid_rows_are_named(import_csv):
    rows = ["gb,12A", "Germany,16", "US,R", "FR,Spicy", "Atlantis,18"]
    import_rows = partial(import_csv, "imdb_id,country,label", command="import_certificates")
    for _ in range(2):
        result = import_rows(*(f"{IMDB_ID},{row}" for row in rows), "tt0000404,GB,U")
    assert result.failed
    for text in ("line 6: country 'Atlantis'", "'FR:Spicy'", "US labels", "catalogue: 1"):
        assert text in result.output
    assert sorted(map(str, CountryCertificate.objects.all())) == ["DE:16", "FR:Spicy", "GB:12A"]
    assert StaleTitle.objects.get().film_id == IMDB_ID
