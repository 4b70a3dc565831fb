"""The Django project. Empty on purpose: `matinee rate` must start without Django."""
