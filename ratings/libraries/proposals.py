"""Decides what to write to one item. It never lowers or replaces a rating that a person set."""

from dataclasses import dataclass

from msgspec.structs import replace

from ml.scale import TV_RATINGS, get_predictable_rank, get_strictest_rating
from ratings.answers.age_limits import get_youngest_age
from ratings.answers.types import Answer
from ratings.domain.labels import is_known_label, map_label_to_certificate
from ratings.libraries.answers import Subject, decide_entry_answer, load_own_assessment
from ratings.libraries.matching import LibraryEntry
from ratings.models.libraries import Library, LibraryWrite, Proposal, ProposedAction
from ratings.sources.media_servers.base import Adapter
from ratings.sources.media_servers.labels import (
    US_SCORES,
    extract_us_label,
    is_unrated,
    strip_us_prefix,
)
from ratings.sources.media_servers.types import TAG_PREFIX, ItemState

STRONG_TOPIC_LEVEL = 2  # moderate
_EDITED_NOTE = "Edited after Matinee wrote to it."
_STATUS_BASES = {"official": "certificate", "reviewed": "verdict", "labelled": "label"}


def parse_rating(text: str) -> str | None:
    """Return the certificate that a library's rating `text` corresponds to, if any."""
    if is_unrated(text):
        return None
    # Servers score Approved as G.
    if (label := strip_us_prefix(text)) == "Approved":
        return "G"
    return map_label_to_certificate(extract_us_label(text) or label)


def get_external_rating(entry: LibraryEntry, last_write: LibraryWrite | None) -> str:
    """Return the rating that someone other than Matinee gave the item."""
    item = entry.item
    if parse_rating(item.custom_rating):
        return item.custom_rating
    is_own = last_write and item.state.rating == last_write.after.rating
    return last_write.base_rating if last_write and is_own else item.state.rating


@dataclass
class Planner:
    library: Library
    adapter: Adapter

    def build_proposal(
        self,
        entry: LibraryEntry,
        subject: Subject,
        last_write: LibraryWrite | None,
        floor: str = "",
    ) -> Proposal:
        """Return the proposal for `entry`. `floor` is the rating of a series or of an episode."""
        item = entry.item
        answer = decide_entry_answer(entry, subject)
        action, target, note = self._choose_action(entry, subject, answer, last_write, floor)
        if target and target.has_same_values(item.state):
            action, target = ProposedAction.KEEP, None
        reason = self._get_read_only_reason(entry) if target else ""
        current_category = self._get_category(item.state.rating)
        if reason:
            action, target, note = ProposedAction.KEEP, None, reason
        if action == ProposedAction.KEEP and current_category == "unrated":
            action = ProposedAction.UNRATED
        if item.custom_rating and target:
            note += f" Its custom rating, {item.custom_rating}, overrides this field."
        return Proposal(
            str(action),
            item.state,
            target,
            _get_basis(answer),
            " ".join(f"{note} {entry.note}".split()),
            current_category,
            self._get_category(target.rating) if target else current_category,
            answer.ceiling,
            entry.imdb_id,
        )

    def _choose_action(
        self,
        entry: LibraryEntry,
        subject: Subject,
        answer: Answer,
        last_write: LibraryWrite | None,
        floor: str,
    ) -> tuple[ProposedAction, ItemState | None, str]:
        item, current = entry.item, entry.item.state
        if parse_rating(item.custom_rating):
            return ProposedAction.KEEP, None, f"It has the custom rating {item.custom_rating}."
        is_edited = bool(last_write and not current.has_same_values(last_write.after))
        external = current.rating if is_edited else get_external_rating(entry, last_write)
        is_own = not is_edited and external != current.rating
        existing = parse_rating(external)

        if self._is_recognized(external):
            ceilings = [
                subject.decide_ceiling_with(existing) if existing else None,
                parse_rating(floor) if entry.is_series else None,
            ]
            ceiling = get_strictest_rating([existing, *ceilings])
            if existing and ceiling and ceiling != existing:
                note = f"{external} looks too mild. {answer.reason or ''}"
                action = ProposedAction.WRITE if is_own else ProposedAction.REVIEW
                return action, self._build_state(entry, answer, ceiling), note
            if is_edited:
                return ProposedAction.KEEP, None, _EDITED_NOTE
            tags: frozenset[str] = frozenset()
            if existing and self.library.tags_rated_items:
                tags = _build_topic_tags(answer, existing)
            elif not last_write:
                return ProposedAction.KEEP, None, ""
            state = ItemState(external, tags, current.is_rating_locked, bool(tags))
            return ProposedAction.WRITE, state, ""

        if not answer.ceiling:
            note = _explain_missing_ceiling(entry, answer)
            # Withdrawing an adult rating would expose the item wherever unrated ones are allowed.
            if not is_own or parse_rating(current.rating) in ("R", "NC-17"):
                return ProposedAction.KEEP, None, note
            note = f"Matinee's rating is withdrawn. {note}"
            return ProposedAction.WRITE, ItemState(external), note

        ceiling = get_strictest_rating([answer.ceiling, existing, parse_rating(floor)]) or ""
        target, note = self._build_state(entry, answer, ceiling), answer.reason or ""
        if ceiling != answer.ceiling and ceiling != existing:
            note = f"{'An episode' if entry.is_series else 'Its series'} is rated {floor}."
        if is_edited:
            return ProposedAction.REVIEW, target, _EDITED_NOTE
        inherited = floor if not (is_own or entry.is_series) else ""
        for text in ("" if is_own else current.rating, inherited):
            if not is_unrated(text) and not parse_rating(text):
                note = f"“{text}” cannot be compared with a US rating."
                return ProposedAction.REVIEW, target, note
        return ProposedAction.WRITE, target, note

    def _build_state(self, entry: LibraryEntry, answer: Answer, ceiling: str) -> ItemState:
        label, film = ceiling, answer.film
        if entry.item.kind != "film":
            label = TV_RATINGS[get_predictable_rank(ceiling)]
            is_tv_label = film and film.label in US_SCORES and film.label.startswith("TV-")
            if film and is_tv_label and map_label_to_certificate(film.label) == ceiling:
                label = film.label
        tags = _build_topic_tags(answer, ceiling)
        # An old PG that is raised to PG-13 is no longer the official certificate.
        is_raised = ceiling != answer.rating and answer.status != "reviewed"
        status = "predicted" if is_raised or not answer.ceiling else answer.status
        if status != "official":
            tags |= {TAG_PREFIX + status}
        return ItemState(self.adapter.format_rating(label), tags, True, True)

    def _get_read_only_reason(self, entry: LibraryEntry) -> str:
        item = entry.item
        if item.needs_new_nfo and self.library.requires_scraper_url and not entry.imdb_id:
            return "It has no NFO file, and no IMDb id for the URL that keeps Kodi scraping."
        return item.read_only_reason

    def _is_recognized(self, text: str) -> bool:
        is_label = not is_unrated(text) and is_known_label(strip_us_prefix(text))
        return is_label and self.adapter.recognizes_rating(text)

    def _get_category(self, text: str) -> str:
        return (parse_rating(text) or "other") if self._is_recognized(text) else "unrated"


def _build_topic_tags(answer: Answer, rating: str) -> frozenset[str]:
    """Return the tags for the strong topics and the youngest age of an item rated `rating`."""
    levels = answer.topics or {}
    tags = [f"strong-{topic}" for topic, level in levels.items() if level >= STRONG_TOPIC_LEVEL]
    ceiling = get_strictest_rating([answer.ceiling, rating])
    if ceiling != answer.ceiling:
        answer = replace(answer, ceiling=ceiling, topic_ceilings=None)
    if (age := get_youngest_age(answer)) is not None:
        tags.append(f"age-{age}")
    return frozenset(TAG_PREFIX + tag for tag in tags)


def _get_basis(answer: Answer) -> tuple[str, ...]:
    if not answer.ceiling:
        return ()
    if answer.status == "predicted":
        return tuple(answer.basis)
    return _STATUS_BASES[answer.status], *(answer.basis if answer.ceiling != answer.rating else ())


def _explain_missing_ceiling(entry: LibraryEntry, answer: Answer) -> str:
    assessment = load_own_assessment(entry)
    prefix = f"The {entry.edition} version needs its own subtitles. " if entry.edition else ""
    if entry.is_series:
        return answer.reason or "None of its episodes could be rated."
    if assessment and assessment.reason:
        return prefix + assessment.reason
    return prefix or ("" if entry.item.subtitles else "It has no English text subtitles.")
