from django.apps import AppConfig


class PrivacyConfig(AppConfig):
    name = "privacy"

    def ready(self) -> None:
        from accounts import spaces
        from memories.forgetting import actions
        from privacy import holds

        actions.respect_holds = holds.respect
        spaces.require_unheld = holds.require_unheld
