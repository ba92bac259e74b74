"""What the page's scripts call. Each handler is a plain function that runs in a thread."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from http import HTTPStatus
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from charrec import files
from charrec.document.text import Reading
from charrec.errors import CharrecError, DataError, LimitError
from charrec.reading import Box, PageImage, Reader
from charrec.serve import pad
from charrec.serve.corrections import crop
from charrec.serve.inbox import Inbox
from charrec.serve.intake import PASTED
from charrec.serve.saved import Settings
from charrec.serve.teacher import Teacher
from charrec.serve.uploads import Upload
from charrec.serve.view import view_of
from charrec.serve.workspace import StaleError, Workspace
from charrec.text import printable

T = TypeVar("T")
MAX_UPLOAD, _MAX_MESSAGE = 500_000_000, 2_000_000
_STATUSES: dict[type, HTTPStatus] = {
    LimitError: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    StaleError: HTTPStatus.CONFLICT,
}
_Side = Annotated[int, Meta(ge=0, le=1_000_000)]


class _Place(Struct):
    box: tuple[_Side, _Side, _Side, _Side]


class _Value(Struct):
    text: str
    checked: bool


class _Correction(_Place):
    text: Annotated[str, Meta(max_length=1000)]
    checked: bool
    was: _Value
    """What the tab takes the item to be. If it is wrong, the correction is refused."""


class _Removal(Struct):
    revision: int
    """Of the page as the tab shows it."""


class _Field(_Place):
    name: str
    pattern: str = ""
    check: str = ""


class _Form(Struct):
    name: Annotated[str, Meta(pattern=r"\A\w[\w -]{0,39}\Z")]
    reference: int
    fields: list[_Field]


class _Grid(Struct):
    cells: Annotated[list[float], Meta(min_length=35, max_length=35)]
    noise: Annotated[float, Meta(ge=0, le=1)]
    seed: _Side


class _Api:
    def __init__(self, workspace: Workspace, inbox: Inbox, teacher: Teacher) -> None:
        self._workspace, self._inbox, self._teacher = workspace, inbox, teacher

    def state(self, request: Request, body: bytes) -> Any:
        workspace, waiting = self._workspace, len(self._inbox.waiting)
        return {
            "folder": printable(workspace.folder),
            "waiting": waiting,
            "pages": [
                {
                    "number": n,
                    "title": one.origin.title,
                    "doubts": one.doubts,
                    "revision": one.revision,
                }
                for n, one in workspace.entries().items()
            ],
            "notices": self._inbox.notices,
            "models": list(workspace.models()),
            "pad_models": pad.models_in(workspace),
            "forms": list(workspace.forms()),
            "drawings": pad.labels_in(workspace),
            "limit": MAX_UPLOAD,
        }

    async def upload(self, request: Request) -> Response:
        """The body is the file. It goes to disk as it comes."""
        settings, name = (
            msgspec.convert(dict(request.query_params), Settings),
            request.query_params.get("name", PASTED),
        )
        _check_length(request, MAX_UPLOAD)
        await run_in_threadpool(self._inbox.reader, settings)
        upload = Upload.begin(self._workspace.folder)
        try:
            with files.replacing(upload.file) as file:
                async for part in request.stream():
                    file.write(part)
            upload.finish(name, settings)
        except BaseException:
            upload.delete()
            raise
        await run_in_threadpool(self._inbox.add_upload, upload)
        return JSONResponse(None)

    def read_again(self, request: Request, body: bytes) -> None:
        self._inbox.read_again(_decoded(body, Settings))

    def page(self, request: Request, body: bytes) -> Any:
        return view_of(self._workspace.saved(request.path_params["page"]))

    def remove_page(self, request: Request, body: bytes) -> None:
        self._workspace.remove(request.path_params["page"], _decoded(body, _Removal).revision)

    def picture(self, request: Request, body: bytes) -> Response:
        return FileResponse(
            self._workspace.picture(request.path_params["page"]), media_type="image/jpeg"
        )

    def correct(self, request: Request, body: bytes) -> Response:
        number, index, change = (
            request.path_params["page"],
            request.path_params["item"],
            _decoded(body, _Correction),
        )
        with self._workspace.editing(number) as saved:
            elements = saved.page.elements
            if index >= len(elements) or saved.pixel_box(elements[index]) != change.box:
                raise StaleError("this page was read again meanwhile; please check it anew")
            element = elements[index]
            seen = [(_tidy(one.text), one.checked) for one in (change.was, change)]
            if (_tidy(element.text), element.checked) not in seen:
                raise StaleError(f"another tab has made it {element.text!r} meanwhile")
            saved.page = saved.page.corrected(index, _tidy(change.text) if change.checked else None)
        # The correction is safe by now, and cutting its image out need not hold up the next.
        return JSONResponse(
            None, background=BackgroundTask(self._workspace.keep_correction, number, index)
        )

    def add_word(self, request: Request, body: bytes) -> Any:
        number, box = request.path_params["page"], Box(*_decoded(body, _Place).box)
        word = PageImage(crop(self._workspace.picture(number), box))
        text = " ".join(Reader().read(word).lines)
        with self._workspace.editing(number) as saved:
            if not isinstance(reading := saved.page.content, Reading):
                raise DataError("a table or a form has a place for every value; choose that")
            reading = reading.with_word(text, Box.scaled(box, saved.scale))
            saved.page = replace(saved.page, content=reading)
        return view_of(saved)

    def export(self, request: Request, body: bytes) -> Response:
        suffix = request.path_params["suffix"]
        content = self._workspace.document().to_bytes(suffix)
        headers = {"Content-Disposition": f'attachment; filename="charrec.{suffix}"'}
        return Response(content, headers=headers, media_type="application/octet-stream")

    def teach(self, request: Request, body: bytes) -> Any:
        from charrec.training import check_options
        from charrec.training.adapting import adapt, transcripts_of

        folder = self._workspace.corrections()
        if not any(folder.glob("*.png")):
            raise DataError("check or correct some words first")
        options = check_options({"data": folder, "start": "bundled"})
        adaptation = self._teacher.run(lambda watch: adapt(options, transcripts_of(options), watch))
        adaptation.model.save(path := self._workspace.new_path("models/reader-{}.charrec"))
        return {
            "model": path.name,
            "summary": adaptation.summary(),
            "is_worse": adaptation.is_worse,
        }

    def draw(self, request: Request, body: bytes) -> Any:
        return pad.answer(body, self._workspace.models().get(request.query_params.get("model", "")))

    def keep_drawing(self, request: Request, body: bytes) -> None:
        pad.keep(self._workspace, body, request.query_params.get("label", ""))

    def train_on_drawings(self, request: Request, body: bytes) -> Any:
        return {"model": pad.train(self._workspace, self._teacher).name}

    def alphabet(self, request: Request, body: bytes) -> Any:
        return pad.alphabet()

    def judge_grid(self, request: Request, body: bytes) -> Any:
        return pad.answer_grid(*msgspec.structs.astuple(_decoded(body, _Grid)))

    def save_form(self, request: Request, body: bytes) -> Any:
        from charrec.layout.forms.form import save_form

        form = _decoded(body, _Form)
        folder = self._workspace.folder / "forms" / form.name
        fields = {
            one.name: {"box": one.box, "pattern": one.pattern, "check": one.check}
            for one in form.fields
        }
        if len(fields) < len(form.fields) or "" in fields:
            raise DataError("each field needs a name of its own")
        save_form(folder, self._workspace.picture(form.reference), fields)
        return {"path": printable(folder / "form.toml")}


def routes(workspace: Workspace, inbox: Inbox, teacher: Teacher) -> list[Route]:
    api = _Api(workspace, inbox, teacher)
    handlers = {
        "GET /state": api.state,
        "POST /again": api.read_again,
        "GET /pages/{page:int}": api.page,
        "DELETE /pages/{page:int}": api.remove_page,
        "GET /pages/{page:int}/picture": api.picture,
        "POST /pages/{page:int}/items": api.add_word,
        "PUT /pages/{page:int}/items/{item:int}": api.correct,
        "GET /export.{suffix}": api.export,
        "POST /teach": api.teach,
        "POST /draw": api.draw,
        "POST /drawings": api.keep_drawing,
        "POST /drawings/train": api.train_on_drawings,
        "GET /letters": api.alphabet,
        "POST /letters": api.judge_grid,
        "POST /forms": api.save_form,
    }
    return [
        Route("/files", api.upload, methods=["POST"]),
        *(
            Route(key.split()[1], _endpoint(handler), methods=key.split()[:1])
            for key, handler in handlers.items()
        ),
    ]


def _endpoint(handler: Callable[[Request, bytes], Any]) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        _check_length(request, _MAX_MESSAGE)
        result = await run_in_threadpool(handler, request, await request.body())
        return (
            result
            if isinstance(result, Response)
            else Response(msgspec.json.encode(result), media_type="application/json")
        )

    return respond


def _check_length(request: Request, most: int) -> None:
    """Before any of the body is taken."""
    if (
        "transfer-encoding" in request.headers
        or int(request.headers.get("content-length", 0)) > most
    ):
        raise LimitError(f"it must state its size, which may be up to {most // 10**6} MB")


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _decoded(body: bytes, kind: type[T]) -> T:
    return msgspec.json.decode(body, type=kind)


def _refusal(request: Request, error: Exception) -> Response:
    status = _STATUSES.get(type(error), HTTPStatus.BAD_REQUEST)
    return JSONResponse({"error": printable(error).replace("`", "")}, status)


HANDLERS: dict[Any, Any] = dict.fromkeys(
    (CharrecError, OSError, msgspec.DecodeError, ClientDisconnect), _refusal
)
