import bz2
import csv
import gzip
import io
import lzma

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.manifest import read_manifest
from ml.tables import InvalidTableError, escape_formula, parse_integer, read_table
from ml.types import Facts
from tests.ml.scripts.writers import build_zip

TABLE = 'imdb_id,title\ntt1,NA\ntt2,"Café, Crème"\ntt3,None\n'
TITLES = ["NA", "Café, Crème", "None"]


@pytest.fixture
def write_table(tmp_path):
    def write_content(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_content


def read_titles(path, **options):
    return [row["title"] for _, row in read_table(path, ["imdb_id", "title"], **options)]


@pytest.mark.parametrize(
    "content",
    [
        *(TABLE.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(compress(TABLE.encode()) for compress in (gzip.compress, lzma.compress, bz2.compress)),
        build_zip({"films.csv": TABLE}),
        TABLE.replace("\n", "\r"),
        TABLE.replace("\n", ",,\r\n,\r\n"),
        "My films\n\n IMDb ID ; Title\ntt1;NA\ntt2;Café, Crème\ntt3;None",
        "imdb_id\ttitle\ntt1\tNA\ntt2\tCafé,\xa0Crème\ntt3\tNone\n",
        TABLE.replace(',"Café, Crème"', ' , "Café, Crème" '),
    ],
    ids=range(13),
)
def test_a_table_reads_the_same_however_it_was_saved(write_table, content):
    assert read_titles(write_table(content)) == TITLES


def test_an_accent_after_a_megabyte_of_ascii_is_decoded(write_table):
    content = TABLE.replace("tt1,NA\n", f"tt1,{'x' * 1000}\n" * 1100)
    assert read_titles(write_table(content.encode("cp1252")))[-2] == TITLES[1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "needs a header row with the columns: imdb_id, title"),
        ("imdb_id,title,Title\n", "line 1: has two columns named title"),
        (TABLE + "tt4,One, Two\n", "line 5: has 3 cells under 2 headings"),
        (TABLE + 'tt4,"One\n', "line 5: opens a quotation mark"),
        (TABLE + "x" * 200_000, "line 5: is longer than"),
        (gzip.compress(TABLE.encode())[:-9], "cannot be read"),
        (build_zip({"xl/a.xml": "", "xl/b.xml": ""}), "workbook"),
    ],
    ids=range(7),
)
def test_an_invalid_table_names_the_line_and_cause(write_table, content, cause):
    with pytest.raises(InvalidTableError, match=cause):
        read_titles(write_table(content))


def test_an_unclosed_quote_skips_only_its_own_row_when_errors_are_collected(write_table):
    errors = []
    path = write_table(TABLE.replace("tt1", 'tt0,"Open\ntt1') + "tt4,a,b\n")
    assert read_titles(path, on_error=errors.append) == TITLES
    assert [error.line for error in errors] == [2, 6]


cell_texts = st.text('ab é,;|\t"\n', min_size=1).map(lambda text: f"a{text}b")


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(st.lists(cell_texts, max_size=5), st.sampled_from(",;\t|"))
def test_spreadsheet_csv_round_trips(tmp_path_factory, expected, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("imdb_id", "title"), *enumerate(expected)])
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    path.write_bytes(text.getvalue().encode("utf-8-sig"))
    assert read_titles(path) == expected


@pytest.mark.parametrize(
    "cell", ["1999", "1999.0", "1999,00", "1,999", "1.999", "1 999", "1.999E+3"]
)
def test_integers_are_parsed_in_spreadsheet_formats(cell):
    assert parse_integer(cell) == 1999


def test_a_missing_number_is_none_and_a_fraction_is_rejected():
    assert parse_integer("") is parse_integer("N/A") is None
    with pytest.raises(ValueError, match="not a whole number"):
        parse_integer("19.5")


def test_exported_cells_cannot_run_as_formulas():
    assert list(map(escape_formula, ["=1+1", " @x", "Heat", -1])) == ["'=1+1", "' @x", "Heat", -1]


def test_a_manifest_row_is_typed_and_resolved_against_its_directory(write_table):
    path = write_table(
        "Path,Year,Genres,MPAA,sex,kim_sex\nsubs\\a.srt,1980.0,Drama|War,pg13,0,\nb.srt\n"
    )
    full, minimal = read_manifest(path)
    assert (full.path, full.listed_path) == (path.parent / "subs" / "a.srt", "subs\\a.srt")
    assert (full.mpaa, full.topics, full.kids_in_mind) == ("PG-13", {"sex": 0}, {})
    assert full.build_facts(as_issued=True) == Facts(("Drama", "War"), as_issued_in=1980, year=1980)
    assert (minimal.line, minimal.mpaa, minimal.build_facts(as_issued=True)) == (3, None, Facts())


@pytest.mark.parametrize(
    ("row", "cause"),
    [("a,Y,", "mpaa 'Y' is not G"), ("a,R,4", "sex 4 is not between"), (",R,", "the path")],
)
def test_an_invalid_manifest_row_names_its_line(write_table, row, cause):
    with pytest.raises(InvalidTableError, match=f"line 2: {cause}"):
        read_manifest(write_table(f"path,mpaa,sex\n{row}\n"))
