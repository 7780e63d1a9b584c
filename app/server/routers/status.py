"""How the server is, and logging in."""

import logging
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from app.server.common import Body, Config, Library
from minirag_core import USES, MiniRAGError, endpoint_for, in_use

log = logging.getLogger(__name__)
router = APIRouter(tags=["server"])

VERSION = version("minirag-desktop")


class Login(Body):
    username: str
    password: str


class Token(BaseModel):
    access_token: str
    token_type: str = "bearer"
    expires_in: int


@router.get("/health", responses={503: {"description": "The database or the Chroma server does not answer"}})
def health(library: Library, response: Response) -> dict[str, str]:
    """Open to anyone, so it tells nothing else."""
    try:
        library.upkeep.check_reachable()
    except MiniRAGError as error:
        log.warning("%s", error)
        response.status_code = 503
        return {"status": "unavailable"}
    return {"status": "ok"}


@router.get("/info")
def info(library: Library) -> dict[str, Any]:
    backend, settings = library.backend, library.settings
    used = {use: endpoint_for(settings, use) for use in USES if in_use(settings, use)}
    return {
        "version": VERSION,
        "workspace": backend.workspace,
        "backends": {
            "database": "postgresql" if backend.database_url else "sqlite",
            "vectors": "chroma server" if backend.chroma_url else "embedded chroma",
            **{use: {"binding": each.binding, "model": each.label} for use, each in used.items()},
        },
        **asdict(library.statistics()),
    }


@router.post("/auth/login")
def log_in(login: Login, request: Request, config: Config) -> Token:
    client = request.client.host if request.client else ""
    token = request.app.state.accounts.log_in(login.username, login.password, client)
    return Token(access_token=token, expires_in=int(3600 * config.token_expire_hours))
