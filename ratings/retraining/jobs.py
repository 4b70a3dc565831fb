"""Runs the long retraining steps as background jobs, queued by the admin pages."""

import io
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from ml.types import TrainingOptions
from ratings.jobs.queue import PermanentJobError, enqueue_jobs
from ratings.models import Job
from ratings.retraining.comparing import compare_with_active
from ratings.retraining.manifests import build_manifest
from ratings.retraining.validation import PERMANENT_ERRORS
from ratings.retraining.versions import find_version, register_version, train_version

JOB_KIND = "retrain"


def enqueue_step(step: str, name: str, **arguments: Any) -> None:
    enqueue_jobs(JOB_KIND, [f"{step} {name}"], arguments=arguments)


def is_step_queued(step: str, name: str) -> bool:
    return Job.objects.filter(kind=JOB_KIND, key=f"{step} {name}").unfinished().exists()


def run_retraining_job(job: Job) -> None:
    step, _, name = job.key.partition(" ")
    try:
        with redirect_stderr(JobProgressStream(job)):
            summary = STEP_HANDLERS[step](name, **job.arguments)
    except PERMANENT_ERRORS as error:
        raise PermanentJobError(str(error)) from error
    job.report_progress(summary)


class JobProgressStream(io.StringIO):
    """A fake TTY that writes tqdm's progress output to `job.note`."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job

    def isatty(self) -> bool:
        return True

    def write(self, text: str) -> int:
        label, *bar_and_counts = text.strip().split("|")
        if bar_and_counts:
            self.job.report_progress(f"{label},{bar_and_counts[-1]}")
        return len(text)


def _run_training(name: str, manifest: str, model: str, **options: Any) -> str:
    values = {key: value for key, value in options.items() if value}
    values |= {key: Path(values[key]) for key in ("embeddings", "bad_words") if key in values}
    train_version(manifest, model, name, TrainingOptions(**values))
    enqueue_step("compare", name, manifest=manifest)
    return f"Trained {name}."


def _run_registration(name: str, directory: str) -> str:
    return f"Registered {register_version(Path(directory), name)}."


def _run_comparison(name: str, manifest: str) -> str:
    return f"Compared {name} on {compare_with_active(find_version(name), manifest).films:,} films."


STEP_HANDLERS: dict[str, Any] = {
    "build": build_manifest,
    "train": _run_training,
    "register": _run_registration,
    "compare": _run_comparison,
}
