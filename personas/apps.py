from django.apps import AppConfig


class PersonasConfig(AppConfig):
    name = "personas"

    def ready(self) -> None:
        from accounts import tokens
        from personas import roster

        tokens.require_persona = roster.require_for_token
