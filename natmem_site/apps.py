import logging

from django.apps import AppConfig

logger = logging.getLogger(__name__)


class SiteConfig(AppConfig):
    name = "natmem_site"

    def ready(self) -> None:
        """Gives the packages below what they cannot import."""
        from accounts import events
        from memories import recall, tombstones
        from memories.engines import models
        from natmem_site.backups import leftovers
        from privacy.scrub import files

        def drop_states() -> None:
            models().drop_states()
            recall.drop_cached()
            logger.info("Caches emptied")

        events.handlers["drop_states"] = drop_states
        events.handlers["restart"] = lambda: None
        events.leave_tombstone = lambda row_id: tombstones.leave([tombstones.of_deleted(row_id)])
        files.remove_killed_backups = leftovers.remove
