from ninja import Router

from chat.api import conversations, personas, settings

router = Router()
for module in (conversations, personas, settings):
    router.add_router("", module.router)
