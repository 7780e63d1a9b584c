"""The library as read-only tools for an MCP client."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel

from app.server import replies
from minirag_core import MiniRAGError, QueryParam

if TYPE_CHECKING:
    from minirag_core import MiniRAG

_MOST_RELATIONSHIPS = 25


class Passages(BaseModel):
    passages: list[replies.Reference]


class CitedAnswer(BaseModel):
    answer: str
    sources: list[replies.Reference]
    notices: list[str]
    truncated: bool


class EntityFacts(BaseModel):
    entity: replies.EntityReply
    relationships: list[replies.RelationshipReply]
    other_matches: list[str]


def create_tools(visit: Callable[[], AbstractContextManager[MiniRAG]]) -> MCPServer:
    server = MCPServer("MiniRAG", instructions="Search and ask about the user's own documents.", log_level="WARNING")
    read_only = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=False)

    @contextmanager
    def opened() -> Iterator[MiniRAG]:
        try:
            with visit() as library:
                yield library
        except MiniRAGError as error:
            raise ToolError(str(error)) from None

    @server.tool(annotations=read_only)
    def search(query: str, context_tokens: int = 1500) -> Passages:
        """Find the passages of the user's documents that bear on a question, best first. Quick, and word for word."""
        with opened() as library:
            found = library.search(query, QueryParam(context_tokens=context_tokens))
        return Passages(passages=replies.of_retrieval(found, with_text=True).references)

    @server.tool(annotations=read_only)
    def ask(question: str) -> CitedAnswer:
        """Have the user's own model answer from their documents, with citations. It says so if they hold no answer."""
        with opened() as library:
            reply = replies.of_answer(library.ask(question).answer, with_text=True)
        return CitedAnswer(
            answer=reply.answer, sources=reply.references, notices=reply.notices, truncated=reply.truncated
        )

    @server.tool(annotations=read_only)
    def entity(name: str) -> EntityFacts:
        """Look up a person, organisation, place or thing by any part of its name: what it is, and its ties."""
        with opened() as library:
            found, *others = library.graph.search(name, 10) or [library.graph.entity(name)]
            related = library.graph.relations(found.key, limit=_MOST_RELATIONSHIPS).items
        return EntityFacts(
            entity=replies.of_entity(found),
            relationships=list(map(replies.of_relation, related)),
            other_matches=[each.name for each in others],
        )

    return server
