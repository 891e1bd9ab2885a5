from ninja import Router

from privacy.api import audit, members, memory, own, requests, retention

router = Router()
router.add_router("", own.router, tags=["privacy"])
for module in (members, memory, retention, requests, audit):
    router.add_router("/admin", module.router, tags=["admin"])
