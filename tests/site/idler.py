"""natmem's web server, around an application that takes no body and says how it was called."""

import asyncio
import json
import socket
import sys

import django

PIECE = bytes(2**16)
sent = 0


async def application(scope, receive, send):
    global sent
    facts = json.dumps({"scheme": scope["scheme"], "root": scope["root_path"], "sent": sent})
    if scope["type"] == "websocket":
        await send({"type": "websocket.accept"})
        await send({"type": "websocket.send", "text": facts})
    elif scope["path"] == "/facts":
        await send({"type": "http.response.start", "status": 200})
        return await send({"type": "http.response.body", "body": facts.encode()})
    elif scope["path"] == "/download":
        await send({"type": "http.response.start", "status": 200})
        for _ in range(int(scope["query_string"]) // len(PIECE)):
            await send({"type": "http.response.body", "body": PIECE, "more_body": True})
            sent += len(PIECE)
        return await send({"type": "http.response.body"})
    return await asyncio.Future()


if __name__ == "__main__":
    django.setup()
    from natmem_site import web

    web.application = application
    web.serve(socket.socket(fileno=int(sys.argv[1])), "127.0.0.1")
