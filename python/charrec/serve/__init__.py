"""The page in the browser. It calls the library, and shows what that returns."""

import secrets
import socket
from collections.abc import Sequence
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from charrec.errors import naming
from charrec.serve import api
from charrec.serve.guard import Guard
from charrec.serve.inbox import Inbox, Settings
from charrec.serve.workspace import Workspace

_HOST = "127.0.0.1"


class Server:
    """Holds its port from the start, so `address` can be opened at once."""

    def __init__(self, folder: Path, files: Sequence[Path] = (), port: int = 0) -> None:
        with naming(f"port {port}"):
            self._socket = socket.create_server((_HOST, port))
        # Else a small answer waits 40 ms for the acknowledgement of its headers.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(24)
        # In the path and not in a cookie, which every other port of this machine would get too.
        self.address = f"http://{_HOST}:{port}/{token}/"
        self.workspace = Workspace(folder)
        self._inbox = Inbox(self.workspace)
        for path in files:
            self._inbox.add(path, str(path), Settings())
        static = StaticFiles(directory=Path(__file__).with_name("static"), html=True)
        routes = [Mount("/api", routes=api.routes(self.workspace, self._inbox)), Mount("/", static)]
        application = Starlette(
            routes=[Mount(f"/{token}", routes=routes)], exception_handlers=api.HANDLERS
        )
        config = uvicorn.Config(
            Guard(application, port, token),
            log_level="error",
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Until Ctrl-C or `stop`."""
        try:
            self._server.run([self._socket])
        finally:
            self._inbox.close()
            self.workspace.close()

    def stop(self) -> None:
        self._server.should_exit = True
