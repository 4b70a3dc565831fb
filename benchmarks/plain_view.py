"""The lookup's baseline: a Matinee server with one more view, a plain DRF one for one film.

It is both the settings and the URLs of that server. The view does as little as a view can,
one row by its primary key, so the comparison is not biased towards the lookup.
"""

from typing import Any

from mpaa_site.settings import *  # noqa: F403

ROOT_URLCONF = __name__


def __getattr__(name: str) -> Any:
    """Build `urlpatterns` lazily, since it needs the settings to be loaded."""
    if name != "urlpatterns":
        raise AttributeError(name)
    from django.urls import path
    from rest_framework import generics, serializers

    from mpaa_site.urls import urlpatterns
    from ratings.models import Film

    class FilmSerializer(serializers.ModelSerializer):
        class Meta:
            model = Film
            fields = ["imdb_id", "title", "year", "certificate"]

    view = generics.RetrieveAPIView.as_view(
        queryset=Film.objects.all(), serializer_class=FilmSerializer
    )
    return [path("plain/<pk>", view), *urlpatterns]
