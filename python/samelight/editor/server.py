"""The editor's HTTP side. It listens on loopback, and everything lies under a secret path."""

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

from samelight._types import Image
from samelight.documents import InvalidDataError, Schema, parse, validate
from samelight.editor.requests import Change, Export
from samelight.editor.session import NotStoredError, Session
from samelight.errors import Interrupted, SamelightError, unforeseen, wants_traceback
from samelight.photos import vips

_MAX_REQUEST_BYTES = 100_000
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
    newest: dict[str, int] = {}  # the serial number of each page's last change to each target
    one_change = threading.Lock()
    hosts = {f"{name}:{port}" for name in ("127.0.0.1", "localhost")}

    async def guard(
        request: Request, proceed: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        host, given = request.headers.get("host"), request.scope["path"].split("/")[1:2]
        is_own_page = host in hosts and request.headers.get("origin") in (None, f"http://{host}")
        if not is_own_page or not secrets.compare_digest(
            "".join(given).encode(errors="replace"), token.encode()
        ):
            return PlainTextResponse("Use the address that samelight printed.", 403)
        try:
            response = await proceed(request)
        except Exception as error:
            if wants_traceback():
                raise
            response = _text(f"It could not be done: {unforeseen(error)}.", 500)
        response.headers.update(_HEADERS)
        return response

    def corrections(request: Request, is_stale: bool = False) -> Response:
        """Every stage's description, and the values of those that the page does not hold."""
        stages, held = session.corrections(), request.headers.get("x-held", "").split()
        layout = [
            {"kind": each.kind, "shape": each.shape, "digest": each.digest} for each in stages
        ]
        values = b"".join(each.values for each in stages if each.digest not in held)
        revision = "" if is_stale else session.status()["revision"] or ""
        return Response(values, headers={"X-Stages": json.dumps(layout), "X-Revision": revision})

    def store(request: Request, body: Change) -> Response:
        """A closing page sends all its changes at once, so they may come in any order."""
        target, serial = request.headers.get("x-target", ""), _number_in(request, "x-serial", 0)
        with one_change:
            is_overtaken = serial < newest.get(target, 0)
            is_stale = is_overtaken or session.change(body)
            newest[target] = max(serial, newest.get(target, 0))
        return corrections(request, is_stale)

    async def change(request: Request) -> Response:
        return await run_in_threadpool(store, request, await _body_of(request, Change))

    async def export(request: Request) -> Response:
        await run_in_threadpool(session.export, (await _body_of(request, Export)).folder)
        return _json(session.status())

    def picture(
        draw: Callable[..., Image], kind: str, **options: object
    ) -> Callable[[Request], Response]:
        def respond(request: Request) -> Response:
            image = vips.from_array(draw(*request.path_params.values()))
            return Response(vips.save(f"{kind}save", image, **options), media_type=f"image/{kind}")

        return respond

    routes = [
        Route("/api/status", lambda _: _json(session.status())),
        Route("/api/album", lambda _: _json(session.describe())),
        Route("/api/corrections", corrections),
        Route("/api/change", change, methods=["POST"]),
        Route("/api/export", export, methods=["POST"]),
        Route("/api/thumbnail/{index:int}", picture(session.thumbnail, "jpeg", Q=92)),
        Route("/api/preview/{index:int}", picture(session.preview, "png", compression=0)),
        Route("/api/unshared/{index:int}/{other:int}", picture(session.unshared, "png")),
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


async def _body_of(request: Request, schema: type[Schema]) -> Schema:
    if _number_in(request, "content-length", _MAX_REQUEST_BYTES) >= _MAX_REQUEST_BYTES:
        raise SamelightError("The request is too large.")
    return validate(parse(await request.body()), schema)


def _number_in(request: Request, header: str, default: int) -> int:
    return validate(request.headers.get(header, default), int, strict=False)


def _json(content: object) -> Response:
    """With ASCII escapes, which can hold the names of files that are not UTF-8."""
    return Response(json.dumps(to_builtins(content)), media_type="application/json")


def _refuse(_: Request, error: Exception) -> Response:
    is_malformed = isinstance(error, InvalidDataError)
    message = f"The request makes no sense: {error}." if is_malformed else str(error)
    return _text(message, 503 if isinstance(error, NotStoredError) else 400)


def _text(message: str, status: int) -> Response:
    return PlainTextResponse(message.encode(errors="replace"), status)
