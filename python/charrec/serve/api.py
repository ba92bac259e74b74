"""What the page's scripts call. Each handler is a plain function that runs in a thread."""

import base64
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct
from PIL import Image
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from charrec import files
from charrec.document.text import Reading
from charrec.errors import CharrecError, DataError, LimitError, counted, listing
from charrec.reading import Box, PageImage, Reader
from charrec.serve import grids, pad
from charrec.serve.corrections import crop
from charrec.serve.forms import Draft, Forms, NamedDraft, OwnPage
from charrec.serve.history import History
from charrec.serve.inbox import Inbox
from charrec.serve.intake import PASTED
from charrec.serve.saved import SavedPage
from charrec.serve.series import SeriesIndex
from charrec.serve.settings import Settings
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


class _Cell(_Place):
    page: int


C = TypeVar("C", bound=_Cell)


class _Correction(_Cell):
    index: _Side
    text: Annotated[str, Meta(max_length=1000)]
    checked: bool
    was: _Value
    """What the tab takes the item to be. If it is wrong, the correction is refused."""


class _Removal(Struct):
    revision: int
    """Of the page as the tab shows it."""


class _Mending(grids.Request, kw_only=True):
    revision: int
    block: int
    is_for_series: bool = False


class _Grid(Struct):
    cells: Annotated[list[float], Meta(min_length=35, max_length=35)]
    noise: Annotated[float, Meta(ge=0, le=1)]
    seed: _Side


class _Api:
    def __init__(self, workspace: Workspace, inbox: Inbox, teacher: Teacher) -> None:
        self._workspace, self._inbox, self._teacher = workspace, inbox, teacher
        self._history, self._series = History(workspace), SeriesIndex(workspace)
        self._forms = Forms(workspace)

    def state(self, request: Request, body: bytes) -> Any:
        workspace, waiting = self._workspace, len(self._inbox.waiting)
        return {
            "folder": printable(workspace.folder),
            "waiting": waiting,
            "settings": workspace.choices.settings,
            "is_stacked": workspace.is_stacked,
            "pages": [
                {
                    "number": n,
                    "title": one.origin.title,
                    "doubts": one.doubts,
                    "unchecked": one.unchecked,
                    "expected_errors": one.expected_errors,
                    "revision": one.revision,
                }
                for n, one in workspace.entries().items()
            ],
            "notices": [*self._inbox.notices, *workspace.warnings()],
            "models": list(workspace.choices.models()),
            "pad_models": pad.models_in(workspace),
            "forms": list(workspace.choices.forms()),
            "drawings": pad.labels_in(workspace),
            "limit": MAX_UPLOAD,
        }

    async def upload(self, request: Request) -> Response:
        """The body is the file. It goes to disk as it comes."""
        settings, name = (
            msgspec.convert(dict(request.query_params), Settings, strict=False),
            request.query_params.get("name", PASTED),
        )
        _check_length(request, MAX_UPLOAD)
        await run_in_threadpool(self._workspace.choices.page_reader, settings)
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

    def choose_settings(self, request: Request, body: bytes) -> None:
        self._workspace.choices.choose(_decoded(body, Settings))

    def read_again(self, request: Request, body: bytes) -> Any:
        self._workspace.choices.choose(settings := _decoded(body, Settings))
        # The page chooses settings as they are typed, so only a reading knows the former ones.
        pages = map(self._workspace.saved, self._workspace.entries())
        action, earlier = self._history.begin(next((one.settings for one in pages), None))
        self._inbox.read_again(settings, earlier)
        return {"action": action}

    def mend_grid(self, request: Request, body: bytes) -> Any:
        number, mending = request.path_params["page"], _decoded(body, _Mending)
        self._check_idle()
        if (saved := self._workspace.saved(number)).revision != mending.revision:
            raise StaleError("the page was changed meanwhile; please look at it again")
        edit, blocks = grids.edit_for(saved, mending.block, mending), [(number, mending.block)]
        if mending.is_for_series:
            if not mending.is_vertical:
                raise DataError("only the columns are the same throughout a series")
            parts = self._series.parts_with(number, mending.block)
            blocks += [(one.page, one.block) for one in parts]
        action, earlier = self._history.begin()
        for page, block in dict.fromkeys(blocks):
            self._inbox.mend(page, block, edit, earlier)
        return {"action": action}

    def undo(self, request: Request, body: bytes) -> None:
        self._check_idle()
        self._history.undo(request.path_params["action"])

    def _check_idle(self) -> None:
        if self._inbox.waiting:
            raise StaleError("pages are still being read; try again once they are done")

    def page(self, request: Request, body: bytes) -> Any:
        return view_of(self._workspace.saved(request.path_params["page"]))

    def remove_page(self, request: Request, body: bytes) -> Any:
        revision = _decoded(body, _Removal).revision
        snapshot = self._workspace.remove(request.path_params["page"], revision)
        action, earlier = self._history.begin()
        earlier.append(snapshot)
        return {"action": action}

    def series(self, request: Request, body: bytes) -> Any:
        return self._series.view()

    def column(self, request: Request, body: bytes) -> Any:
        return self._series.column(request.path_params["series"], request.path_params["column"])

    def crops(self, request: Request, body: bytes) -> Any:
        """Of some cells, each a JPEG in base 64."""
        cells, jpegs = _decoded(body, list[_Cell]), {}
        for number, own in _by_page(cells).items():
            boxes = [Box(*one.box) for one in own]
            for box, jpeg in zip(boxes, self._workspace.crops(number, boxes), strict=True):
                jpegs[number, box] = jpeg
        return [base64.b64encode(jpegs[one.page, Box(*one.box)]).decode() for one in cells]

    def picture(self, request: Request, body: bytes) -> Response:
        return FileResponse(
            self._workspace.picture(request.path_params["page"]), media_type="image/jpeg"
        )

    def correct(self, request: Request, body: bytes) -> dict[int, str]:
        """Each page takes all its changes or none. Answers with those that took none, and why."""
        refusals = {}
        for number, changes in _by_page(_decoded(body, list[_Correction])).items():
            try:
                with self._workspace.editing(number) as saved:
                    for change in changes:
                        _apply(change, saved)
            except (StaleError, DataError) as error:
                refusals[number] = printable(error)
            self._workspace.keep_corrections_soon(number)
        return refusals

    def add_word(self, request: Request, body: bytes) -> Any:
        number, box = request.path_params["page"], Box(*_decoded(body, _Place).box)
        with Image.open(self._workspace.picture(number), formats=["JPEG"]) as picture:
            word = PageImage(crop(picture, box))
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
        """Unless the new reader is worse, it is chosen, and reads every page again."""
        from charrec.serve.lesson import learn

        self._check_idle()
        choices = self._workspace.choices
        adaptation = self._teacher.run(partial(learn, self._workspace))
        summary = adaptation.trial.summary("of your checked values, which it had not learnt")
        if adaptation.faults:
            summary += f" It could not learn from {counted(len(adaptation.faults), 'value')}."
        if adaptation.trial.is_worse:
            raise DataError(f"{summary} The reader stays as it was.")
        adaptation.model.save(path := self._workspace.new_path("models/reader-{}.charrec"))
        action, earlier = self._history.begin(choices.settings)
        choices.choose_taught(path.name)
        self._inbox.read_as_taught(path.name, earlier)
        return {"action": action, "model": path.name, "summary": summary}

    def draw(self, request: Request, body: bytes) -> Any:
        models = self._workspace.choices.models()
        return pad.answer(body, models.get(request.query_params.get("model", "")))

    def keep_drawing(self, request: Request, body: bytes) -> None:
        pad.keep(self._workspace, body, request.query_params.get("label", ""))

    def train_on_drawings(self, request: Request, body: bytes) -> Any:
        return {"model": pad.train(self._workspace, self._teacher).name}

    def alphabet(self, request: Request, body: bytes) -> Any:
        return pad.alphabet()

    def judge_grid(self, request: Request, body: bytes) -> Any:
        return pad.answer_grid(*msgspec.structs.astuple(_decoded(body, _Grid)))

    def form(self, request: Request, body: bytes) -> Any:
        return self._forms.view(request.query_params.get("name", ""))

    def form_picture(self, request: Request, body: bytes) -> Response:
        own = msgspec.convert(dict(request.query_params), OwnPage, strict=False)
        return Response(self._forms.picture(own), media_type="image/jpeg")

    def save_form(self, request: Request, body: bytes) -> Any:
        return {"path": printable(self._forms.save(_decoded(body, NamedDraft)))}

    def try_form(self, request: Request, body: bytes) -> Any:
        return self._forms.tried(_decoded(body, Draft), request.path_params["page"])


def routes(workspace: Workspace, inbox: Inbox, teacher: Teacher) -> list[Route]:
    api = _Api(workspace, inbox, teacher)
    handlers = {
        "GET /state": api.state,
        "PUT /settings": api.choose_settings,
        "POST /again": api.read_again,
        "POST /undo/{action:int}": api.undo,
        "GET /pages/{page:int}": api.page,
        "DELETE /pages/{page:int}": api.remove_page,
        "GET /pages/{page:int}/picture": api.picture,
        "POST /pages/{page:int}/items": api.add_word,
        "POST /pages/{page:int}/grid": api.mend_grid,
        "POST /pages/{page:int}/fields": api.try_form,
        "PUT /items": api.correct,
        "GET /series": api.series,
        "GET /series/{series:int}/{column:int}": api.column,
        "POST /crops": api.crops,
        "GET /export.{suffix}": api.export,
        "POST /teach": api.teach,
        "POST /draw": api.draw,
        "POST /drawings": api.keep_drawing,
        "POST /drawings/train": api.train_on_drawings,
        "GET /letters": api.alphabet,
        "POST /letters": api.judge_grid,
        "GET /form": api.form,
        "GET /form/picture": api.form_picture,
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


def _by_page(cells: list[C]) -> dict[int, list[C]]:
    pages = defaultdict(list)
    for cell in cells:
        pages[cell.page].append(cell)
    return pages


def _apply(change: _Correction, saved: SavedPage) -> None:
    elements = saved.page.elements
    if change.index >= len(elements) or saved.pixel_box(elements[change.index]) != change.box:
        raise StaleError("this page was read again meanwhile; please check it anew")
    element = elements[change.index]
    seen = [(_tidy(one.text), one.checked) for one in (change.was, change)]
    if (_tidy(element.text), element.checked) not in seen:
        raise StaleError(f"another tab has made it {element.text!r} meanwhile")
    text = _tidy(change.text) if change.checked else None
    if text is not None and (choices := saved.choices_of(element)):
        _check_marks(text, choices)
    saved.page = saved.page.corrected(change.index, text)


def _check_marks(text: str, choices: tuple[str, ...]) -> None:
    if "" not in choices and text not in choices:
        raise DataError("a tick box is yes or no")
    if not set(text.split(", ")) <= set(map(_tidy, choices)):
        raise DataError(f"its choices are {listing(filter(None, choices))}")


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
