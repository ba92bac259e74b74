"""Lets in only the user who has the printed address, and only from the page itself."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, application: ASGIApp, port: int, token: str) -> None:
        self._application, self._token = application, token.encode()
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = PlainTextResponse("Open the address that charrec serve printed.", 403)
        await (self._application if self._admits(scope) else refusal)(
            scope, receive, send_with_headers
        )

    def _admits(self, scope: Scope) -> bool:
        headers, token = Headers(scope=scope), scope["raw_path"][1:].partition(b"/")[0]
        own = f"http://{headers.get('host')}"
        return (
            headers.get("host") in self._hosts
            and headers.get("origin", own) == own
            and secrets.compare_digest(token, self._token)
        )
