"""Puts the routers together, around a library that is already open."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI, Security
from fastapi.middleware.cors import CORSMiddleware
from fastapi.security import APIKeyHeader, HTTPBearer
from fastapi_offline import FastAPIOffline

from app.server.accounts import Accounts
from app.server.config import ServerConfig
from app.server.errors import answer_errors
from app.server.generated_key import load_or_create_key
from app.server.guard import DOCS_FILES, Guard
from app.server.routers import documents, entities, graph, ollama, orphans, queries, relationships, status
from minirag_core import MiniRAG

_THREADS = 200  # requests that wait for indexing hold one each


def create_app(library: MiniRAG, config: ServerConfig) -> FastAPI:
    # The guard does the checking. These only give /docs its button for a key.
    schemes = [Security(APIKeyHeader(name="X-API-Key", auto_error=False)), Security(HTTPBearer(auto_error=False))]
    app = FastAPIOffline(
        title="MiniRAG",
        version=status.VERSION,
        static_url=DOCS_FILES,
        lifespan=_lifespan,
        dependencies=schemes,
        swagger_ui_parameters={"validatorUrl": None},  # or the page would send this server's address away
        redirect_slashes=False,
    )
    accounts = Accounts(config, config.key if config.needs_login else load_or_create_key(library.working_dir))
    app.state.library, app.state.config, app.state.accounts = library, config, accounts
    library.intake.track_seconds = 3600 * config.track_ttl_hours
    if config.max_parallel_insert:
        library.background.read_at_once(config.max_parallel_insert)
    for resource in (queries, documents, orphans, entities, relationships, graph, ollama, status):
        app.include_router(resource.router)
    answer_errors(app)
    app.add_middleware(Guard, config=config, accounts=accounts)
    if config.cors_origins:
        app.add_middleware(CORSMiddleware, allow_origins=config.cors_origins, allow_methods=["*"], allow_headers=["*"])
    return app


@asynccontextmanager
async def _lifespan(_: FastAPI) -> AsyncIterator[None]:
    current_default_thread_limiter().total_tokens = _THREADS
    yield
