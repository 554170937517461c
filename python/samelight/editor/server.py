"""The editor's HTTP side. It listens on loopback, and everything lies under a secret path."""

import inspect
import json
import mimetypes
import secrets
import socket
import threading
import webbrowser
from collections.abc import Awaitable, Callable
from pathlib import Path

import uvicorn
from msgspec import to_builtins
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from samelight._types import Bytes
from samelight.documents import InvalidDataError, Schema, parse, validate
from samelight.editor import pictures
from samelight.editor.folders import folder_from
from samelight.editor.pages import NotStoredError
from samelight.editor.requests import Actions, Export, Spot
from samelight.editor.session import Session
from samelight.errors import Interrupted, SamelightError, unforeseen, wants_traceback

_MAX_REQUEST_BYTES = 10_000_000  # hours of changes that could not be saved
_MAX_SIDE = 8192  # of a picture; more than any screen has
_WRONG_ADDRESS = (
    "This address is not that of the running editor. Each start of samelight edit has a new one:"
    " open the one that it printed last."
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# Windows takes these from its registry, where other programs may have changed them.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def make_app(session: Session, token: str, port: int) -> Starlette:
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    details = pictures.Details()
    hosts = {f"{name}:{port}" for name in ("127.0.0.1", "localhost")}

    async def guard(
        request: Request, proceed: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        host, given = request.headers.get("host"), request.scope["path"].split("/")[1:2]
        is_own_page = host in hosts and request.headers.get("origin") in (None, f"http://{host}")
        if not is_own_page or not secrets.compare_digest(
            "".join(given).encode(errors="replace"), token.encode()
        ):
            return PlainTextResponse(_WRONG_ADDRESS, 403)
        try:
            response = await proceed(request)
        except Exception as error:
            if wants_traceback():
                raise
            response = _text(f"It could not be done: {unforeseen(error)}.", 500)
        response.headers.update(_HEADERS)
        return response

    def corrections(request: Request) -> Response:
        """Every stage's description, and the values of those that the page does not hold."""
        stages, held = session.corrections(), request.headers.get("x-held", "").split()
        layout = [
            {"kind": each.kind, "shape": each.shape, "digest": each.digest} for each in stages
        ]
        values = b"".join(each.values for each in stages if each.digest not in held)
        return Response(values, headers={"X-Stages": json.dumps(layout)})

    async def change(request: Request) -> Response:
        await run_in_threadpool(session.act, await _body_of(request, Actions))
        return await run_in_threadpool(corrections, request)

    async def grey(request: Request) -> Response:
        return _json(await run_in_threadpool(session.white_balance, await _body_of(request, Spot)))

    async def folder(request: Request) -> Response:
        return _json(str(folder_from((await _body_of(request, Export)).folder)))

    async def export(request: Request) -> Response:
        await run_in_threadpool(session.export, await _body_of(request, Export))
        return _json(session.status())

    def thumbnail(index: int) -> Response:
        return _image(session.info(index).thumbnail())

    def unshared(index: int, other: int) -> Response:
        return _image(pictures.unshared(session.info(index), session.info(other)))

    def overview(index: int, side: int) -> Response:
        return _picture(pictures.overview(*session.file(index), _checked_side(side)))

    def detail(index: int, left: int, top: int, width: int, height: int) -> Response:
        photo, info = session.file(index)
        if top >= info.shape[0] or left >= info.shape[1]:
            raise SamelightError("That place is not in the photo.")
        box = left, top, _checked_side(width), _checked_side(height)
        return _picture(details.of(photo, info, box))

    routes = [
        Route("/api/status", lambda _: _json(session.status())),
        Route("/api/album", lambda _: _json(session.describe())),
        Route("/api/checks", lambda _: _json(session.checks())),
        Route("/api/corrections", corrections),
        Route("/api/change", change, methods=["POST"]),
        Route("/api/grey", grey, methods=["POST"]),
        Route("/api/folder", folder, methods=["POST"]),
        Route("/api/export", export, methods=["POST"]),
        _route_of(thumbnail),
        _route_of(unshared),
        _route_of(overview),
        _route_of(detail),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    return Starlette(
        routes=[Mount(f"/{token}", routes=routes)],
        middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)],
        exception_handlers={SamelightError: _refuse},
    )


def serve(
    session: Session, port: int, announce: Callable[[str], None], *, open_browser: bool
) -> None:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise SamelightError(f"Port {port} cannot be used. Choose another with --port.") from error
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    # Accepted sockets inherit this. Without it, each small reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://127.0.0.1:{port}/{token}/"
    session.start()
    announce(address)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    config = uvicorn.Config(
        make_app(session, token, port), log_level="error", timeout_graceful_shutdown=1
    )
    try:
        uvicorn.Server(config).run([listener])
    except KeyboardInterrupt:
        if folder := session.unfinished_export:
            raise Interrupted(f"The export to {folder} is not finished. Export again.") from None
        raise


def _route_of(respond: Callable[..., Response]) -> Route:
    """Its address is its name, and then its arguments, which are whole numbers."""
    numbers = "".join(f"/{{{name}:int}}" for name in inspect.signature(respond).parameters)
    return Route(f"/api/{respond.__name__}{numbers}", lambda asked: respond(**asked.path_params))


async def _body_of(request: Request, schema: type[Schema]) -> Schema:
    length = request.headers.get("content-length", _MAX_REQUEST_BYTES)
    if validate(length, int, strict=False) >= _MAX_REQUEST_BYTES:
        raise SamelightError("The request is too large.")
    return validate(parse(await request.body()), schema)


def _checked_side(side: int) -> int:
    if not 0 < side <= _MAX_SIDE:
        raise SamelightError(f"A picture has 1 to {_MAX_SIDE} pixels a side.")
    return side


def _image(pixels: Bytes) -> Response:
    data, media_type = pictures.encoded(pixels)
    return Response(data, media_type=media_type)


def _picture(picture: pictures.Picture) -> Response:
    headers = {"X-Picture": json.dumps(picture.description())}
    return Response(picture.pixels.data.cast("B"), headers=headers)


def _json(content: object) -> Response:
    """With ASCII escapes, which can hold the names of files that are not UTF-8."""
    return Response(json.dumps(to_builtins(content)), media_type="application/json")


def _refuse(_: Request, error: Exception) -> Response:
    is_malformed = isinstance(error, InvalidDataError)
    message = f"The request makes no sense: {error}." if is_malformed else str(error)
    return _text(message, 503 if isinstance(error, NotStoredError) else 400)


def _text(message: str, status: int) -> Response:
    return PlainTextResponse(message.encode(errors="replace"), status)
