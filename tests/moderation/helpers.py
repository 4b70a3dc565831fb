from ratings.answers.decision import decide_answer
from ratings.models import Film
from ratings.models.moderation import Flag
from ratings.models.sources import Demand
from ratings.moderation.flags import raise_flags
from ratings.moderation.queue import get_open_cases
from tests.factories import make_film, make_prediction


def get_answer_summary(film):
    answer = decide_answer(Film.objects.with_answers().get(pk=film.pk))
    return answer.status, answer.rating, answer.ceiling


def make_predicted_film(rating="PG", ceiling=None, lookups=1, **fields):
    film = make_film(**fields)
    make_prediction(film, rating, ceiling)
    if lookups:
        Demand.objects.create(film=film, lookups=lookups)
    return film


def sync_and_list_flags(film):
    raise_flags()
    return sorted(Flag.objects.filter(case=film.pk, is_open=True).values_list("kind", flat=True))


def list_queued_films():
    return [case.film for case in get_open_cases()]


def build_subtitles(*lines):
    cues = (
        f"{index + 1}\n{index // 3600:02}:{index // 60 % 60:02}:{index % 60:02},000 --> "
        f"{index // 3600:02}:{index // 60 % 60:02}:{index % 60:02},900\n{line}\n"
        for index, line in enumerate(lines)
    )
    return "\n".join(cues).encode()


SPANISH_SUBTITLES = build_subtitles(
    *["No sé por qué el barco no está en el puerto, pero tengo que hablar con ella ahora."] * 200
)
