"""Importing a module here registers its pages."""

from axes.admin import AccessFailureLog, AccessLog
from django.contrib import admin

from ratings.admin import evidence, films, libraries, model_versions, names, records, scripts, users

admin.site.site_header = admin.site.site_title = "Matinee admin"
admin.site.index_title = "Overview"
# Both logs are disabled. AccessAttempt stays registered: deleting one clears a lockout.
admin.site.unregister([AccessFailureLog, AccessLog])
