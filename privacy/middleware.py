from collections.abc import Callable


def maintenance_notice(respond: Callable) -> Callable:
    return respond
