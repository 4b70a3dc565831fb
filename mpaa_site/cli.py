"""The `matinee` command. Commands outside MODEL_COMMANDS are delegated to Django."""

import os
import sys
from importlib import import_module

lazy from django.core.management import execute_from_command_line

# These are defined in ml.commands and run without Django.
MODEL_COMMANDS = ("rate", "train", "evaluate", "analyse")

USAGE = """\
Usage: matinee COMMAND [--help]

With no database:
  rate             Predict the rating of scripts, videos or directories of films
  train            Train a model on a manifest
  evaluate         Measure a model
  analyse          Write the paper's analyses as a web page

The server:
  serve            Run the web server, the workers and the schedule
  setup            Turn on sources of ratings, plots and subtitles
  setup --free     Turn on every source that needs no key or consent
  library          Rate a Jellyfin, Emby, Plex or NFO library: add, sync, undo
  import_films     Add titles from a CSV; also import_imdb and import_wikidata
  import_scripts   Add the scripts in a manifest
  import_plots     Add plot summaries from a CSV
  import_certificates
                   Add other countries' certificates from a CSV
  export           Write answers for another server's import_answers
  models           Retrain, compare, activate and roll back
  backup, restore  Save or restore everything

Any other command goes to Django; `matinee help` lists them.
"""


def main() -> None:
    name, *arguments = sys.argv[1:] or ["--help"]
    if name in ("-h", "--help"):
        print(USAGE, end="")
    elif name in MODEL_COMMANDS:
        import_module(f"ml.commands.{name}").command(arguments, prog_name=f"matinee {name}")
    else:
        manage()


def manage() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mpaa_site.settings")
    execute_from_command_line()
