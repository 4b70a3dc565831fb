"""Rates films in a process pool, preserving order. An unreadable file yields an error result."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import batched
from pathlib import Path

from ml.commands.inputs import RatingRequest
from ml.editing import locate_evidence, plan_edit
from ml.formatting import MAX_QUOTE_LENGTH, RatedFile
from ml.model import load_cached_model
from ml.rating import analyse_script, assess, assess_metadata
from ml.scripts import Script, UnreadableScript, read_script
from ml.scripts.directories import ScriptSource
from ml.scripts.episodes import parse_episode_path
from ml.scripts.filenames import VIDEO_SUFFIXES
from ml.scripts.reading import read_discs
from ml.types import Assessment, Facts, Model

# Rating fewer scripts than this takes less time than starting a process.
_MIN_SCRIPTS_PER_PROCESS = 16
_METADATA_BATCH_SIZE = 256
_KIND_HINT = "If it is an episode or a short film, give --kind episode or --kind short."


def rate_films(
    requests: Sequence[RatingRequest], model_directory: Path, target: str | None = None
) -> Iterator[RatedFile]:
    """Rate `requests` in order. Raises immediately if `model_directory` cannot be loaded."""
    model = load_cached_model(model_directory)
    script_results = _rate_scripts([r for r in requests if r.sources], model_directory, target)
    metadata_results = _rate_metadata([r for r in requests if not r.sources], model)
    return (next(script_results if r.sources else metadata_results) for r in requests)


def _rate_metadata(requests: Sequence[RatingRequest], model: Model) -> Iterator[RatedFile]:
    for batch in batched(requests, _METADATA_BATCH_SIZE, strict=False):
        assessments = assess_metadata(model, [request.facts for request in batch])
        for request, assessment in zip(batch, assessments, strict=True):
            yield RatedFile("", assessment, info=request.info)


def _rate_scripts(
    requests: Sequence[RatingRequest], model_directory: Path, target: str | None
) -> Iterator[RatedFile]:
    rate_one = partial(_rate_film, model_directory=model_directory, target=target)
    video_count = sum(r.sources[0][0].suffix.lower() in VIDEO_SUFFIXES for r in requests)
    useful_count = video_count + len(requests) // _MIN_SCRIPTS_PER_PROCESS
    if (worker_count := min(os.process_cpu_count() or 1, useful_count)) < 2:
        yield from map(rate_one, requests)
        return
    pool = ProcessPoolExecutor(worker_count)
    try:
        yield from pool.map(rate_one, requests, chunksize=1 if video_count else 4)
    finally:
        pool.shutdown(cancel_futures=True)


def _rate_film(request: RatingRequest, model_directory: Path, target: str | None) -> RatedFile:
    info = request.info
    if request.episode_path and (name := parse_episode_path(request.episode_path)):
        info = replace(info, title=name.title)
    results = []
    for source in request.sources:
        results.append(_rate_source(load_cached_model(model_directory), source, request, target))
        if results[-1].assessment.status == "rated":
            return replace(results[-1], info=info)
    return replace(results[0], info=info)


def _rate_source(
    model: Model, source: ScriptSource, request: RatingRequest, target: str | None
) -> RatedFile:
    path, facts, data = request.display_path or str(source[0]), request.facts, request.data
    try:
        script = read_discs(source, facts.kind) if data is None else read_script(data)
    except UnreadableScript as error:
        return RatedFile(path, Assessment("error", reason=str(error), model=model.info.version))
    assessment = assess(model, script, facts)
    if "dialogue" in assessment.basis:
        edit = plan_edit(model, script, facts, target) if target else None
        is_long = any(len(quote.text) > MAX_QUOTE_LENGTH for quote in assessment.evidence)
        sentences = locate_evidence(model, script, facts, assessment.evidence) if is_long else ()
        return RatedFile(path, assessment, edit, sentences=sentences)
    if assessment.reason and not request.is_kind_known and _may_be_short(script, facts):
        assessment = replace(assessment, reason=f"{assessment.reason} {_KIND_HINT}")
    return RatedFile(path, assessment)


def _may_be_short(script: Script, facts: Facts) -> bool:
    """Return True if `script` would be whole and readable as a short film."""
    analysis = analyse_script(script, replace(facts, kind="short"))
    return not analysis.coverage_gap and not analysis.foreign_language
