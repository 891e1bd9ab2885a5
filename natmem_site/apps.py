import logging

from django.apps import AppConfig

logger = logging.getLogger(__name__)


class SiteConfig(AppConfig):
    name = "natmem_site"

    def ready(self) -> None:
        """Gives the packages below what they cannot import."""
        from accounts import events, wiring
        from memories import actions, ledger, recall
        from memories.index import models
        from operations.backups import inventory, leftovers
        from privacy import holds
        from privacy.scrub import files

        def drop_states() -> None:
            models().drop_states()
            recall.drop_cached()
            logger.info("Caches emptied")

        events.handlers["drop_states"] = drop_states
        events.handlers["restart"] = lambda: None
        events.deleted.provider = lambda row_id: ledger.tombstones.leave([ledger.tombstones.of_deleted(row_id)])
        actions.holds_in_force.provider = holds.held
        files.remove_killed_backups.provider = leftovers.remove
        actions.backups.backups_before.provider = inventory.made_before
        wiring.require_all()
