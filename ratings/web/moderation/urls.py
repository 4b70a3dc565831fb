from django.urls import path

from ratings.web.moderation import views

urlpatterns = [
    path("", views.queue_page, name="moderation-queue"),
    path("log/", views.log_page, name="moderation-log"),
    path("films/<slug:imdb_id>/", views.review_film, name="moderation-film"),
    path("films/<slug:imdb_id>/fetch/", views.refetch_film, name="moderation-fetch"),
]
