from django.urls import path

from ratings.admin.operations import views

urlpatterns = [
    path("login/", views.sign_in),
    path("status/", views.status_page, name="operations-status"),
    path("setup/", views.checklist_page, name="operations-checklist"),
    path("setup/progress/", views.progress_page, name="operations-progress"),
]
