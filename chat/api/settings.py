from django.db import transaction
from ninja import Router, Schema

from accounts import preferences
from accounts.api import ApiRequest
from chat import instructions


class Settings(Schema):
    call_me: str
    reply_language: str
    standing_instructions: str
    language: str
    time_zone: str
    theme: str


class SettingsChange(Schema):
    call_me: str | None = None
    reply_language: str | None = None
    standing_instructions: str | None = None
    language: str | None = None
    time_zone: str | None = None
    theme: str | None = None


router = Router(tags=["settings"])


@router.get("/settings", summary="Read your settings", response=Settings)
def read_settings(request: ApiRequest) -> Settings:
    member, set_by_member = request.auth, instructions.of(request.auth)
    return Settings(
        call_me=set_by_member.call_me,
        reply_language=set_by_member.reply_language,
        standing_instructions=set_by_member.standing,
        language=member.language,
        time_zone=member.time_zone,
        theme=member.theme,
    )


@router.patch("/settings", summary="Change your settings", response=Settings)
@transaction.atomic
def change_settings(request: ApiRequest, body: SettingsChange) -> Settings:
    new = read_settings(request).model_copy(update=body.model_dump(exclude_none=True))
    instructions.save(request.auth, new.call_me, new.reply_language, new.standing_instructions)
    preferences.set_locale(request.auth, new.language, new.time_zone)
    preferences.set_theme(request.auth, new.theme)
    return read_settings(request)
