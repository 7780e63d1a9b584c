"""The engine's errors as HTTP statuses."""

import json
from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from minirag_core import (
    Cause,
    InvalidInput,
    MiniRAGError,
    ModelError,
    NameTaken,
    NoModel,
    NotFound,
    UnreadableFile,
)

_STATUSES = {NotFound: 404, NameTaken: 409, InvalidInput: 400, NoModel: 409, ModelError: 502, MiniRAGError: 503}
_OF_CAUSES = {Cause.UNSUPPORTED: 415, Cause.TOO_LARGE: 413}


def refusal(status: int, cause: str, headers: Mapping[str, str] | None = None) -> Response:
    """Clients of FastAPI look for "detail", and those of Ollama for "error"."""
    return Response(json.dumps({"detail": cause, "error": cause}), status, headers, "application/json")


def status_of(error: MiniRAGError) -> int:
    if isinstance(error, UnreadableFile):
        return _OF_CAUSES.get(error.cause, 400)
    return next(status for kind, status in _STATUSES.items() if isinstance(error, kind))


def answer_errors(app: FastAPI) -> None:
    @app.exception_handler(MiniRAGError)
    async def of_engine(_: Request, error: MiniRAGError) -> Response:
        return refusal(status_of(error), str(error))

    @app.exception_handler(HTTPException)
    async def of_http(_: Request, error: HTTPException) -> Response:
        return refusal(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def of_request(_: Request, error: RequestValidationError) -> Response:
        """Without the input, which may be a password."""
        causes = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:10])
        return refusal(422, "; ".join(causes))
