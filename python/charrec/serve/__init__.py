"""The page in the browser. It calls the library, and shows what that returns."""

import secrets
import socket
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.responses import FileResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from charrec.errors import counted, listing, naming
from charrec.serve import api
from charrec.serve.guard import Guard
from charrec.serve.inbox import Inbox
from charrec.serve.settings import Settings
from charrec.serve.teacher import Teacher
from charrec.serve.workspace import Workspace

_HOST = "127.0.0.1"
# In seconds: a screenful of checks that is being saved may touch a hundred pages.
_GRACE = 5
# Python's own table takes these from the system. Windows' registry may call a script text/plain,
# which a browser refuses to run.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


class Server:
    """Holds its port from the start, so `address` can be opened at once."""

    def __init__(
        self,
        folder: Path,
        files: Sequence[Path] = (),
        port: int = 0,
        settings: Settings | None = None,
    ) -> None:
        """`settings` replace those of the folder, and name their model and form by path."""
        with naming(f"port {port}"):
            self._socket = socket.create_server((_HOST, port))
        # Else a small answer waits 40 ms for the acknowledgement of its headers.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(24)
        # In the path and not in a cookie, which every other port of this machine would get too.
        self.address = f"http://{_HOST}:{port}/{token}/"
        self.workspace = Workspace(folder)
        self._inbox = Inbox(self.workspace)
        self.teacher = Teacher()
        if settings:
            self.workspace.choices.choose_with_paths(settings)
        for path in files:
            self._inbox.add_file(path, insists=settings is not None)
        self._inbox.resume_uploads()
        static = _StaticFiles(directory=Path(__file__).with_name("static"), html=True)
        calls = api.routes(self.workspace, self._inbox, self.teacher)
        routes = [Mount("/api", routes=calls), Mount("/", static)]
        application = Starlette(
            routes=[Mount(f"/{token}", routes=routes)], exception_handlers=api.HANDLERS
        )
        config = uvicorn.Config(
            Guard(application, port, token),
            log_level="error",
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=_GRACE,
        )
        self._server = _Uvicorn(config, self.teacher.stop)

    def run(self) -> None:
        """Until Ctrl-C or `stop`."""
        try:
            self._server.run([self._socket])
        finally:
            self._inbox.close()
            self.workspace.close()

    def stop(self) -> None:
        self._server.should_exit = True

    def unfinished(self) -> list[str]:
        """What stopping left undone, each with its mend."""
        tasks, notes = list(self._inbox.waiting), []
        if names := [one.name for one in tasks if one.upload]:
            notes.append(
                f"{counted(len(names), 'dropped file')} not read yet, but kept for the next "
                f"start: {listing(names)}"
            )
        if names := [one.name for one in tasks if not (one.upload or one.is_repeat)]:
            notes.append(
                f"{counted(len(names), 'file')} not read yet; run the same command to go on: "
                f"{listing(names)}"
            )
        if repeats := sum(one.is_repeat for one in tasks):
            notes.append(f"{counted(repeats, 'page')} not read again; press Read again next time.")
        if self.teacher.was_interrupted:
            notes.append("Teaching was stopped, so no model was made.")
        return notes


class _StaticFiles(StaticFiles):
    def file_response(self, full_path: Any, *_: Any, **__: Any) -> Response:
        return FileResponse(full_path, media_type=_MEDIA_TYPES[Path(full_path).suffix])


class _Uvicorn(uvicorn.Server):
    """Calls `on_stop` before it waits for the requests that are under way."""

    def __init__(self, config: uvicorn.Config, on_stop: Callable[[], None]) -> None:
        super().__init__(config)
        self._on_stop = on_stop

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._on_stop()
        await super().shutdown(sockets)
