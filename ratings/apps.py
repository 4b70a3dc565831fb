from django.apps import AppConfig
from django.db.models.signals import post_migrate


class RatingsConfig(AppConfig):
    name = "ratings"
    verbose_name = "Matinee"

    def ready(self) -> None:
        # Not lazy imports: Django inspects every member of this module before models can load.
        from ratings.backup.locking import acquire_shared_lock
        from ratings.web.accounts.groups import create_groups

        acquire_shared_lock()
        post_migrate.connect(create_groups, sender=self)
