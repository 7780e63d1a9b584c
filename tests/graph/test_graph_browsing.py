import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from benchmarks.graph import build
from minirag_core import InvalidInput, MiniRAG
from minirag_core.curation.layout.communities import find_communities
from minirag_core.curation.records import NotInGraph

pytestmark = pytest.mark.both_stores


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    build(folder, 1500)
    with MiniRAG(folder) as rag:
        yield rag.graph


def places(picture):
    return dict(zip(picture.keys, map(tuple, picture.positions), strict=True))


def test_entities_and_relations_are_shown_by_their_own_sentences(rag, graph):
    mara = graph.entity("MARA quill")
    assert (mara.name, mara.mentions) == ("Mara Quill", 2)
    assert mara.description == "Mara Quill is the harbour master of Port Ellery."
    assert rag.document_text(mara.source.document_id)[mara.source.start : mara.source.end] == mara.description
    hires = graph.relation("Tobias Fenn", "Mara Quill")
    assert hires.description == "Every winter Mara Quill hires Tobias Fenn."
    assert graph.relation_by_id(hires.id) == hires
    with pytest.raises(NotInGraph, match="not related"):
        graph.relation("Port Ellery", "Tobias Fenn")


def test_people_who_chat_are_related(rag, graph):
    rag.insert("AnnLee: are you coming tonight?\nBoKim: yes, at eight.\nAnnLee: good.")
    assert graph.relation("Ann Lee", "Bo Kim").description == "BoKim: yes, at eight."


def test_search_takes_any_part_of_a_name_and_puts_word_starts_first(graph):
    assert [each.name for each in graph.search("fenn TOB")] == ["Tobias Fenn"]
    found = [each.name for each in graph.search("or")]
    assert found[0] == "Lake Orrin"
    assert "Port Ellery" in found
    assert graph.search(" ") == graph.search("%") == graph.entities(search="%").items == []


def test_mentions_come_in_date_order_with_the_place_of_the_name(rag, graph):
    rag.insert("Nobody has seen Tobias Fenn, and Fenn has not written.", "undated")
    mentions = graph.mentions("Tobias Fenn").items
    assert [each.sentence.document for each in mentions] == ["ferry", "harbour", "undated"]
    assert {rag.document_text(m.sentence.document_id)[m.start : m.end] for m in mentions} == {"Tobias Fenn"}
    assert graph.mentions("Tobias Fenn", offset=1, limit=1).items == mentions[1:2]


def test_overlapping_passages_do_not_repeat_a_mention(tmp_path):
    with MiniRAG(tmp_path, chunk_size=40, chunk_overlap_size=20) as rag:
        rag.insert(" ".join(f"On trip {number} we met Edda Lorne again." for number in range(20)))
        assert rag.graph.entity("Edda Lorne").mentions == 20


def test_the_names_in_a_document_are_found_in_its_text(rag, graph, ids):
    text = rag.document_text(ids["song"])
    spans = graph.names_in(ids["song"])
    assert [text[s.start : s.end] for s in spans] == ["Juniper Vale", "Halcyon Records", "Juniper Vale", "Edda Lorne"]
    assert graph.names_in(ids["song"], spans[1].start, spans[2].end) == spans[1:3]


def test_a_path_is_walked_in_order(graph):
    steps = graph.path("Port Ellery", "Tobias Fenn")
    assert [{step.source_name, step.target_name} for step in steps] == [
        {"Port Ellery", "Mara Quill"},
        {"Mara Quill", "Tobias Fenn"},
    ]
    assert graph.path("Port Ellery", "Edda Lorne") == graph.path("Edda Lorne", "Edda Lorne") == []


def test_a_filter_by_document_keeps_places_and_says_what_it_hides(graph, ids):
    whole, part = graph.overview(), graph.overview(documents=[ids["cat"]])
    assert sorted(part.names) == ["Juniper Vale", "Lake Orrin"]
    assert places(part).items() <= places(whole).items()
    assert (part.hidden_entities, part.hidden_relations) == (len(whole.keys) - 2, len(whole.edges) - 1)
    assert graph.overview(documents=[]).keys == []
    nodes = graph.passages(["Lake Orrin", "Juniper Vale"])
    assert (nodes.total, nodes.items[0].passage.document) == (3, "cat")


def test_the_graph_follows_removals_and_its_file_holds_no_name(rag, graph):
    graph.overview()
    rag.remove("song")
    assert "Edda Lorne" not in graph.overview().names
    assert graph.entity("Juniper Vale").mentions == 1
    assert b"lorne" not in (rag._indexes.folder / "graph-layout.npz").read_bytes().lower()


def test_an_empty_library_has_an_empty_graph(tmp_path):
    with MiniRAG(tmp_path) as rag:
        graph = rag.graph
        graph.rearrange()
        assert graph.overview().positions.shape == graph.overview().edges.shape == (0, 2)
        assert graph.communities() == graph.search("a") == graph.duplicates().items == graph.relations().items == []
        assert graph.entities(sort="name").total == 0
        graph.create_entity("Alone")
        assert graph.overview().names == ["Alone"]


def test_places_stay_put_after_a_restart_and_a_small_addition(rag, graph):
    graph.overview()
    graph.pin("Edda Lorne", 50, -4)
    before = places(graph.overview())
    rag.close()
    with MiniRAG(rag.working_dir) as again:
        again.insert(["We heard that Mara Quill married Ivo Brandt.", "They never met Xavier Stone."])
        after = places(again.graph.overview())
        assert before.items() < after.items()
        assert len(set(after.values())) == len(after)
        assert np.hypot(*np.subtract(after["ivobrandt"], after["maraquill"])) < 3
        again.graph.rearrange()
        assert places(again.graph.overview())["eddalorne"] == (50, -4)
        again.graph.unpin()
        assert not again.graph.overview().pinned.any()


@pytest.mark.parametrize("keep", [0, 100, -30])
def test_a_damaged_arrangement_is_made_again(rag, graph, keep):
    before = places(graph.overview())
    rag.close()
    file = rag._indexes.folder / "graph-layout.npz"
    file.write_bytes(file.read_bytes()[:keep])
    with MiniRAG(rag.working_dir) as again:
        assert places(again.graph.overview()) == before


def test_a_neighbourhood_counts_what_its_limit_hides(large):
    whole = large.overview()
    reference = nx.Graph([(whole.keys[one], whole.keys[other]) for one, other in whole.edges])
    for centre, depth, limit in [(whole.keys[0], 1, 10), (whole.keys[300], 2, 30), (whole.keys[-1], 2, 5000)]:
        near, expected = large.neighbourhood(centre, depth, limit), nx.ego_graph(reference, centre, depth)
        hops = nx.shortest_path_length(expected, centre)
        assert len(near.keys) == min(limit, len(expected))
        assert near.hops.tolist() == [hops[key] for key in near.keys]
        assert len(near.keys) + near.hidden_entities == len(expected)
        assert len(near.edges) + near.hidden_relations == expected.number_of_edges()


def test_pages_cover_a_sorted_list_once(large):
    pages = [large.entities(sort="name", offset=offset, limit=600) for offset in (0, 600, 1200)]
    names = [each.name for page in pages for each in page.items]
    assert names == sorted(large.overview().names, key=str.lower)
    weights = [each.weight for each in large.relations(limit=300).items]
    assert weights == sorted(weights, reverse=True)
    assert {each.type for each in large.entities(types=["place"]).items} == {"place"}


def test_the_overview_gives_each_entity_and_each_community_room(large):
    picture = large.overview()
    assert KDTree(picture.positions).query(picture.positions, 2)[0][:, 1].min() > 0.25
    assert sum(each.size for each in picture.communities) == 1500
    assert picture.communities[0].name.startswith(large.entity(picture.communities[0].keys[0]).name)
    nearest = KDTree(picture.positions).query(picture.positions, 2)[1][:, 1]
    assert (picture.membership[nearest] == picture.membership).mean() > 0.99


def test_communities_are_as_good_as_those_of_networkx():
    planted = nx.planted_partition_graph(8, 60, 0.15, 0.008, seed=1)
    labels = find_communities(csr_array(nx.to_scipy_sparse_array(planted, dtype=np.float32)))
    found = [set(np.flatnonzero(labels == each).tolist()) for each in set(labels)]
    reference = nx.community.modularity(planted, nx.community.louvain_communities(planted, seed=1))
    assert nx.community.modularity(planted, found) > 0.95 * reference


def test_duplicates_are_suggested_until_dismissed_or_merged(rag, graph):
    rag.insert(["They paid Northwind Shipping at last.", "We wrote to Halcyon Recurds twice."])

    def suggested():
        return {frozenset((each.keep.name, each.other.name)) for each in graph.duplicates().items}

    firm, label = {"Northwind Shipping Company", "Northwind Shipping"}, {"Halcyon Records", "Halcyon Recurds"}
    assert suggested() == {frozenset(firm), frozenset(label)}
    graph.dismiss_duplicate(*firm)
    graph.merge(label, "Halcyon Records")
    assert suggested() == set()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda graph: graph.entity("Nobody"), "no entity 'Nobody'"),
        (lambda graph: graph.entities(sort="colour"), "cannot be sorted by"),
        (lambda graph: graph.entities(offset=-1), "offset"),
        (lambda graph: graph.overview(types=["animal"]), "not a type"),
        (lambda graph: graph.overview(documents=["cat"]), "by their ids"),
        (lambda graph: graph.search(None), "must be a text"),
        (lambda graph: graph.relation_by_id("x"), "not the id"),
        (lambda graph: graph.pin("x", float("nan"), 0), "cannot be pinned"),
        (lambda graph: graph.pin("x", 0, -1e300), "cannot be pinned"),
    ],
)
def test_bad_requests_are_refused_with_their_cause(large, call, cause):
    with pytest.raises(InvalidInput, match=cause):
        call(large)


@pytest.mark.parametrize("is_parted", [False, True])
def test_what_would_go_with_a_document_is_what_goes(rag, graph, ids, is_parted):
    graph.merge("Tinker Toby", into="Tobias Fenn")
    graph.relate("Edda Lorne", "Mara Quill", "admires")
    if is_parted:
        graph.split("Juniper Vale", "Juniper Vale (cat)", documents=[ids["cat"]])
    again = rag.insert("Last spring Mara Quill thanked Tobias Fenn.").indexed[0].id
    for document in [*ids.values(), again]:
        before, expected = graph.counts(), graph.counts_only_in([document])
        rag.remove(document)
        assert expected == (before[0] - graph.counts()[0], before[1] - graph.counts()[1])
