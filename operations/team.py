"""What must hold before several processes share one installation."""

from django.conf import settings

from memories import ledger
from memories.models import Tombstone
from operations.folders import StartError

KEY_MARK = "key:"


def require_redis(*, needed: bool) -> None:
    if needed and not settings.REDIS_URL:
        raise StartError("Separate web and worker processes need NATMEM_REDIS_URL. On one machine, run `natmem serve`.")
    if fault := redis_fault():
        raise StartError(f"{fault} Start Redis, or correct NATMEM_REDIS_URL.")


def redis_fault() -> str:
    if not settings.REDIS_URL:
        return ""
    from redis import Redis, RedisError

    try:
        with Redis.from_url(settings.REDIS_URL, socket_timeout=5, socket_connect_timeout=5) as redis:
            redis.ping()
    except (RedisError, ValueError, TypeError) as error:
        return f"Redis cannot be reached: {str(error).rstrip('.')}."
    return ""


def require_same_secrets() -> None:
    """A process with secrets of its own would sign members out, and leave tombstones that no other can read."""
    if settings.EMBEDDED_DATABASE:
        return
    own = KEY_MARK + ledger.tombstones.digest("key")
    if Tombstone.objects.filter(digest__startswith=KEY_MARK).exclude(digest=own).exists():
        raise StartError(
            f"This database belongs with another data folder than {settings.DATA_DIR}. "
            "Every process needs the same NATMEM_DATA_DIR, which holds the secrets and the uploads."
        )
    Tombstone.objects.get_or_create(digest=own)
