from django.urls import path, re_path

from ratings.web.dashboard import about, films, scripts

FILM_ROUTE = r"^films/(?P<imdb_id>tt[0-9]{7,10})/"

urlpatterns = [
    path("", films.home_page, name="home"),
    re_path(FILM_ROUTE + "$", films.film_page, name="film"),
    re_path(FILM_ROUTE + "check/$", films.check_film, name="film-check"),
    re_path(FILM_ROUTE + "flag/$", films.flag_film, name="film-flag"),
    path("rate/", scripts.rate_page, name="rate"),
    path("demo/", scripts.demo_page, name="demo"),
    path("demo/<slug:name>/", scripts.sample_report_page, name="sample"),
    path("accuracy/", about.accuracy_page, name="accuracy"),
    path("extension/", about.extension_page, name="extension"),
    path("extension/matinee-<slug:browser>.zip", about.download_extension, name="extension-zip"),
]
