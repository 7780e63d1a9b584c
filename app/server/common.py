"""What the routers share."""

from typing import Annotated

from fastapi import Depends, Query, Request
from pydantic import BaseModel, ConfigDict

from app.server.config import ServerConfig
from minirag_core import MiniRAG


class Body(BaseModel):
    # Any limit makes pydantic refuse half a surrogate pair, which JSON can spell and nothing can store.
    model_config = ConfigDict(str_max_length=2**31)


async def _library(request: Request) -> MiniRAG:
    library: MiniRAG = request.app.state.library
    return library


async def _config(request: Request) -> ServerConfig:
    config: ServerConfig = request.app.state.config
    return config


Library = Annotated[MiniRAG, Depends(_library)]
Config = Annotated[ServerConfig, Depends(_config)]
Offset = Annotated[int, Query(ge=0, le=2**31)]
Limit = Annotated[int, Query(ge=1, le=1000)]
