import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mpaa_site.settings")
# `serve` and `migrate` have run Django's checks; repeating them would import every view.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery("matinee", include=["ratings.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
