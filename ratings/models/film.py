from collections.abc import Iterable

from django.core.validators import RegexValidator
from django.db import models, transaction
from django.db.models import Q

from ratings.domain.claims import ADMIN_SOURCE, METADATA_FIELDS, merge_claim, resolve_claims
from ratings.models.catalogue import Titled
from ratings.models.fields import build_rating_field
from ratings.models.prediction import Prediction

IMDB_ID_PATTERN = r"^tt[0-9]{7,10}$"
# A query that repeats this condition can use the partial index on it.
MAY_BE_ANSWERED = (
    Q(certificate__gt="") | Q(label__gt="") | Q(prediction__isnull=False) | Q(verdict__isnull=False)
)


class FilmQuerySet(models.QuerySet["Film"]):
    def with_answers(self) -> FilmQuerySet:
        """Select the related rows that `decide_answer` reads."""
        return self.select_related("prediction", "verdict").defer("claims", "prediction__details")


class Film(Titled):
    """A title in the catalogue. Series are included, so that they are never matched as films."""

    class Kind(models.TextChoices):
        FILM = "film"
        SERIES = "series"

    imdb_id = models.CharField(
        "IMDb id",
        primary_key=True,
        max_length=12,
        validators=[RegexValidator(IMDB_ID_PATTERN, "An IMDb id looks like tt0133093.")],
    )
    year = models.PositiveSmallIntegerField(null=True, blank=True)
    end_year = models.PositiveSmallIntegerField(null=True, blank=True, help_text="For a series.")
    kind = models.CharField(max_length=6, choices=Kind, default=Kind.FILM)
    genres = models.TextField(blank=True, help_text="Separated by |")
    directors = models.TextField(blank=True, help_text="Separated by |")
    runtime_minutes = models.PositiveIntegerField(null=True, blank=True)
    votes = models.PositiveIntegerField(default=0)

    certificate = build_rating_field(help_text="The official MPA certificate.")
    certificate_reason = models.TextField(blank=True)
    label = models.CharField(max_length=60, blank=True, help_text="Such as TV-MA, 16+ or GB:12A.")
    guide_levels = models.JSONField(
        null=True, blank=True, help_text="IMDb Parents Guide levels, 0 to 3, by topic."
    )

    # One claim per source. ratings.domain.claims resolves the fields above from these.
    claims = models.JSONField(default=list, editable=False)
    # Most of IMDb's dataset is on no service, so matching excludes such titles more readily.
    only_in_imdb_list = models.BooleanField(default=False, editable=False)

    # The current prediction and verdict. Earlier ones stay as history.
    prediction = models.ForeignKey(
        "Prediction", models.SET_NULL, null=True, editable=False, related_name="+"
    )
    verdict = models.ForeignKey(
        "Verdict", models.SET_NULL, null=True, editable=False, related_name="+"
    )

    objects = FilmQuerySet.as_manager()

    class Meta:
        indexes = [
            # Lets search and the admin filter popular titles with an index-only scan.
            models.Index(
                fields=["-votes", "imdb_id", "key", "kind", "certificate"], name="film_by_votes"
            ),
            # Lets matching skip a common name's obscure titles without reading their rows.
            models.Index(
                fields=["key", "votes", "kind", "year", "certificate", "only_in_imdb_list"],
                name="film_by_key",
            ),
            models.Index(
                fields=["-votes", "imdb_id", "certificate"],
                condition=Q(kind="series"),
                name="series_by_votes",
            ),
            # A covering index for browsing by limits.
            models.Index(
                fields=[
                    *("-votes", "imdb_id", "kind", "certificate", "label"),
                    *("prediction", "verdict", "guide_levels"),
                ],
                condition=MAY_BE_ANSWERED,
                name="answered_by_votes",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.title} ({self.year})" if self.year else self.title

    def get_absolute_url(self) -> str:
        return f"/films/{self.imdb_id}/"

    @property
    def effective_certificate(self) -> str:
        """The certificate, or "" for a series or if a verdict sets it aside."""
        is_set_aside = self.verdict and self.verdict.sets_aside_certificate
        return self.certificate if self.kind == Film.Kind.FILM and not is_set_aside else ""

    @property
    def effective_prediction(self) -> Prediction | None:
        """The prediction, unless a series has a film's, or a film a series'."""
        prediction, is_series = self.prediction, self.kind == Film.Kind.SERIES
        return prediction if prediction and bool(prediction.coverage) == is_series else None

    @property
    def genre_list(self) -> tuple[str, ...]:
        return tuple(filter(None, self.genres.split("|")))

    @property
    def director_list(self) -> tuple[str, ...]:
        return tuple(filter(None, self.directors.split("|")))

    @property
    def provenance(self) -> dict[str, str]:
        """The source of each field, such as {"certificate": "wikidata", "year": "admin"}."""
        resolved = resolve_claims(self.claims) if self.claims else {}
        return {field: source for field, (_, source) in resolved.items() if source}

    @property
    def edited_fields(self) -> list[str]:
        return [field for field, source in self.provenance.items() if source == ADMIN_SOURCE]

    @transaction.atomic
    def mark_edited(self, fields: Iterable[str]) -> None:
        """Record `fields`, even if empty, as the admin's claim, which overrides later imports."""
        if edits := {name: getattr(self, name) for name in fields if name in METADATA_FIELDS}:
            queryset = Film.objects.filter(pk=self.pk)
            claims = queryset.select_for_update(no_key=True).values_list("claims", flat=True).get()
            self.claims = merge_claim(claims, ADMIN_SOURCE, edits)
            queryset.update(claims=self.claims, **edits)
