"""Summarizes the rated episodes of each series, for the table of `matinee rate`."""

from collections import defaultdict
from collections.abc import Iterable

from ml.formatting import RatedFile, format_table_row
from ml.scale import TV_RATINGS, get_highest_levels, get_strictest_rating
from ml.scripts.episodes import EpisodeName
from ml.types import Assessment


def format_series_summaries(results: Iterable[RatedFile]) -> list[str]:
    """Return a table row for each series, with the strictest values among its episodes."""
    files_by_series = defaultdict(list)
    for result in results:
        if result.info and result.info.series:
            name = EpisodeName(result.info.series, year=result.info.series_year)
            files_by_series[name.series_key].append(result)
    return [_format_summary(files) for files in files_by_series.values()]


def _format_summary(files: list[RatedFile]) -> str:
    infos = [file.info for file in files if file.info]
    # An episode may have several files, and a file several episodes.
    episodes, rated_episodes = set(), set()
    for file, info in zip(files, infos, strict=True):
        keys = {(info.season, number) for number in info.episodes or [file.path]}
        episodes |= keys
        if file.assessment.status == "rated":
            rated_episodes |= keys
    seasons = sorted({season for season, _ in rated_episodes if season is not None})
    year = f" ({infos[0].series_year})" if infos[0].series_year else ""
    label = f"{infos[0].series}{year}: {len(rated_episodes)} of {len(episodes)} episodes rated"
    if seasons:
        label += f", season{'s' * (len(seasons) > 1)} {', '.join(map(str, seasons))}"
    if rated_episodes and rated_episodes < episodes:
        label += "; the others may be stronger"
    rated = [file.assessment for file in files if file.assessment.status == "rated"]
    return format_table_row(RatedFile(label, _merge_assessments(rated)), has_tv_column=True)


def _merge_assessments(rated: list[Assessment]) -> Assessment:
    if not rated:
        return Assessment("abstained")
    tv_ratings = [result.tv_rating for result in rated if result.tv_rating]
    return Assessment(
        "rated",
        get_strictest_rating(result.rating for result in rated),
        get_strictest_rating(result.ceiling for result in rated),
        topics=get_highest_levels(result.topics for result in rated),
        tv_rating=max(tv_ratings, key=TV_RATINGS.index, default=None),
    )
