from django.urls import path, re_path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularAPIView

from ratings.api.errors import handle_unknown_endpoint
from ratings.api.films import CheckView, FilmView
from ratings.api.lookup import LookupView
from ratings.api.rate import RateView
from ratings.api.reports import ReportView
from ratings.api.search import SearchView

FILM_ROUTE = r"^v1/films/(?P<imdb_id>tt[0-9]{7,10})"

urlpatterns = [
    path("v1/lookup", LookupView.as_view(), name="api-lookup"),
    path("v1/films", SearchView.as_view(), name="api-search"),
    re_path(FILM_ROUTE + "$", FilmView.as_view(), name="api-film"),
    re_path(FILM_ROUTE + "/check$", CheckView.as_view(), name="api-check"),
    path("v1/rate", RateView.as_view(), name="api-rate"),
    path("v1/reports", ReportView.as_view(), name="api-reports"),
    re_path(r"^v1/", handle_unknown_endpoint),
    path("schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("docs/", TemplateView.as_view(template_name="dashboard/api_docs.html"), name="api-docs"),
]
