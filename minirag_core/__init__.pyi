from .answering.prompt import context_text
from .answering.stream import AnswerStream
from .backend import Backend, get_remote_hosts, locate, save_connection, saved_connection
from .conversations.export import with_sources
from .conversations.marks import Mark
from .conversations.markup import Block, Piece, StreamedBlocks, answer_blocks, load_parser
from .conversations.plain_chat import cited_sources, read_chat
from .conversations.prefixes import read_prefix
from .conversations.records import LONGEST_TITLE, Conversation, Exchange
from .curation.checks import type_and_kind
from .curation.records import (
    ENTITY_TYPES,
    ORIGINS,
    UNGROUPED,
    Community,
    Duplicate,
    Edit,
    EntityMention,
    ExportFormat,
    GraphEntity,
    GraphRelation,
    NameSpan,
    NameTaken,
    NotInGraph,
    Origin,
    Page,
    PassageNode,
    Picture,
)
from .enrichment.records import EnrichmentEstimate, EnrichmentFailure, EnrichmentReport
from .environment import read_environment
from .environment_policy import restrict_environment
from .erasure import Orphans
from .errors import (
    BackendDown,
    Cause,
    InvalidInput,
    LibraryError,
    LibraryInUse,
    MiniRAGError,
    ModelError,
    NoModel,
    NotFound,
    UnreadableFile,
)
from .evaluation.experiment import evaluate
from .evaluation.questions import read_questions
from .indexing.sharing import read_on_all_cores
from .libraries import (
    create_library,
    default_library,
    delete_library,
    library_path,
    list_libraries,
    rename_library,
)
from .library import MiniRAG
from .models.catalogue import CATALOGUE, CatalogueModel, fits, recommended
from .models.chat import ChatModel
from .models.endpoints import BINDINGS, ROLES, USES, Endpoint, destinations, endpoint_for, get_setting_name, in_use
from .models.gguf_file import checked_gguf, own_file
from .models.keys import checked_key, forget_key, has_key, has_keyring, store_key
from .models.servers import ServedModel, check_connection, list_models
from .moving import check_database, connect_library, copy_library, require_library, resolve_settings
from .paths import CURRENT_FOLDER
from .query_param import LONGEST_QUESTION, MODES, QueryParam
from .reading import SUFFIXES, read_file
from .reading.boxes import PagedReading
from .reading.paged import is_paged
from .records import (
    AddReport,
    Answer,
    AnswerKind,
    Citation,
    Document,
    Entity,
    EntityType,
    Estimate,
    GraphPath,
    NamedLibrary,
    Passage,
    Progress,
    Relation,
    Retrieval,
    Sentence,
    Statistics,
    Status,
    Subgraph,
    Track,
    WatchedFolder,
)
from .restoring import restore_library
from .retrieval.finding_records import LONGEST_PAGE, LONGEST_QUERY, FindParam, Found, Occurrence
from .settings import BUILT_IN_EMBEDDERS, Settings
from .text.places import is_slide
from .viewing.matching import MOST_MATCHES, Stretch, find_again, find_all
from .viewing.outline import Outline, Style
from .viewing.pages import Pages
from .viewing.stored import FileState

__all__ = [
    "BINDINGS",
    "BUILT_IN_EMBEDDERS",
    "CATALOGUE",
    "CURRENT_FOLDER",
    "ENTITY_TYPES",
    "LONGEST_PAGE",
    "LONGEST_QUERY",
    "LONGEST_QUESTION",
    "LONGEST_TITLE",
    "MODES",
    "MOST_MATCHES",
    "ORIGINS",
    "ROLES",
    "SUFFIXES",
    "UNGROUPED",
    "USES",
    "AddReport",
    "Answer",
    "AnswerKind",
    "AnswerStream",
    "Backend",
    "BackendDown",
    "Block",
    "CatalogueModel",
    "Cause",
    "ChatModel",
    "Citation",
    "Community",
    "Conversation",
    "Document",
    "Duplicate",
    "Edit",
    "Endpoint",
    "EnrichmentEstimate",
    "EnrichmentFailure",
    "EnrichmentReport",
    "Entity",
    "EntityMention",
    "EntityType",
    "Estimate",
    "Exchange",
    "ExportFormat",
    "FileState",
    "FindParam",
    "Found",
    "GraphEntity",
    "GraphPath",
    "GraphRelation",
    "InvalidInput",
    "LibraryError",
    "LibraryInUse",
    "Mark",
    "MiniRAG",
    "MiniRAGError",
    "ModelError",
    "NameSpan",
    "NameTaken",
    "NamedLibrary",
    "NoModel",
    "NotFound",
    "NotInGraph",
    "Occurrence",
    "Origin",
    "Orphans",
    "Outline",
    "Page",
    "PagedReading",
    "Pages",
    "Passage",
    "PassageNode",
    "Picture",
    "Piece",
    "Progress",
    "QueryParam",
    "Relation",
    "Retrieval",
    "Sentence",
    "ServedModel",
    "Settings",
    "Statistics",
    "Status",
    "StreamedBlocks",
    "Stretch",
    "Style",
    "Subgraph",
    "Track",
    "UnreadableFile",
    "WatchedFolder",
    "answer_blocks",
    "check_connection",
    "check_database",
    "checked_gguf",
    "checked_key",
    "cited_sources",
    "connect_library",
    "context_text",
    "copy_library",
    "create_library",
    "default_library",
    "delete_library",
    "destinations",
    "endpoint_for",
    "evaluate",
    "find_again",
    "find_all",
    "fits",
    "forget_key",
    "get_remote_hosts",
    "get_setting_name",
    "has_key",
    "has_keyring",
    "in_use",
    "is_paged",
    "is_slide",
    "library_path",
    "list_libraries",
    "list_models",
    "load_parser",
    "locate",
    "own_file",
    "read_chat",
    "read_environment",
    "read_file",
    "read_on_all_cores",
    "read_prefix",
    "read_questions",
    "recommended",
    "rename_library",
    "require_library",
    "resolve_settings",
    "restore_library",
    "restrict_environment",
    "save_connection",
    "saved_connection",
    "store_key",
    "type_and_kind",
    "with_sources",
]
