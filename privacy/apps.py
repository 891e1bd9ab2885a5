from django.apps import AppConfig


class PrivacyConfig(AppConfig):
    name = "privacy"

    def ready(self) -> None:
        from memories.forgetting import actions
        from privacy import holds

        actions.respect_holds = holds.respect
