import io

from django.core.management import call_command

from ratings.models import Job
from ratings.tasks import run_jobs


def run_models_command(*arguments):
    """Run `matinee models`, and return its output."""
    output = io.StringIO()
    call_command("models", *map(str, arguments), stdout=output)
    return output.getvalue()


def register_and_activate(directory, name, manifest):
    run_models_command("register", directory, "--name", name)
    run_models_command("compare", name, manifest)
    run_models_command("activate", name, "--accept-warnings")


def run_due_jobs(kind):
    while Job.objects.filter(kind=kind).due().exists():
        run_jobs(kind)


def look_up_film(client, film):
    titles = {"titles": [{"imdb_id": film.pk}]}
    return client.post("/api/v1/lookup", titles, "application/json").json()["results"][0]
