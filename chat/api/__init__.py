from ninja import Router

from chat.api import conversations, settings, why

router = Router()
for module in (conversations, settings, why):
    router.add_router("", module.router)
