from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "natmem_site"

    def ready(self) -> None:
        """Gives the packages below what they cannot import."""
        from accounts import events
        from memories import tombstones
        from memories.engines import models
        from natmem_site.backups import tombstone_copy

        events.handlers["drop_states"] = lambda: models().drop_states()
        events.handlers["restart"] = lambda: None
        events.leave_tombstone = lambda row_id: tombstones.leave([tombstones.of_deleted(row_id)])
        tombstones.copy = tombstone_copy.append
