from ninja import Router

from chat.api import conversations, personas, settings, why

router = Router()
for module in (conversations, personas, settings, why):
    router.add_router("", module.router)
