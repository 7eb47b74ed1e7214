from django.apps import AppConfig
from django.db.models.signals import post_migrate


class PortalConfig(AppConfig):
    name = "portal"

    def ready(self) -> None:
        from portal.taxonomy import load_taxonomy

        post_migrate.connect(load_taxonomy, sender=self)
