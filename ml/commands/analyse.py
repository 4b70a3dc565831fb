"""`matinee analyse`: the paper's analyses of a corpus and a model, as one HTML page."""

from pathlib import Path

import click

from ml.commands.base import FILE, convert_input_errors, model_option
from ml.manifest import read_manifest
from ml.model import load_model
from ml.profanity import classify_profanity


@click.command("analyse")
@click.argument("manifest", type=FILE)
@model_option
@click.option("--split", metavar="NAME", help="The default is test, or all films if none is test.")
@click.option("--bad-words", type=FILE, help="One word a line. The default is Matinee's own list.")
@click.option(
    "--out",
    "output_path",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    default="analyses.html",
    show_default=True,
)
def command(
    manifest: Path,
    model_directory: Path,
    split: str | None,
    bad_words: Path | None,
    output_path: Path,
) -> None:
    """Write a report on the films of MANIFEST, which needs the columns path and mpaa."""
    try:
        from ml.paper.analysis import aggregation, render_report
        from ml.paper.inputs import MissingLexiconError
        from ml.paper.threshold import read_bad_words
    except ModuleNotFoundError as error:
        hint = "In the checkout, run: pip install '.[paper]'"
        raise click.ClickException(f"{error}. {hint}") from error

    with convert_input_errors(MissingLexiconError):
        rows = [row for row in read_manifest(manifest) if row.mpaa]
        split = split or ("test" if any(row.split == "test" for row in rows) else None)
        split_rows = [row for row in rows if split is None or row.split == split.lower()]
        is_bad_word = read_bad_words(bad_words).__contains__ if bad_words else classify_profanity
        model = load_model(model_directory)
        analyses = list(aggregation.analyse_films(model, split_rows))
        if not analyses:
            scope = f" in the split '{split}'" if split else ""
            raise click.ClickException(
                f"{manifest} has no readable film with a certificate{scope}."
            )
        word_list = bad_words.name if bad_words else "Matinee's own list"
        context = {"manifest": manifest.name, "split": split, "word_list": word_list}
        page = render_report(model, rows, analyses, is_bad_word, **context)
        output_path.parent.mkdir(parents=True, exist_ok=True)
        output_path.write_text(page, "utf-8")
    click.echo(f"Wrote {output_path}.")
