from ninja import Router

from chat.api import attachments, conversations, settings, why

router = Router()
for module in (attachments, conversations, settings, why):
    router.add_router("", module.router)
