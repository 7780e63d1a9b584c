"""The instant tier: what is found in a document without a language model."""

import pytest

from minirag_core import MiniRAG
from minirag_core.graph.instant import extract_mentions
from minirag_core.store.rows import Role


def mentions(text, title=""):
    return extract_mentions([(text, "")], title)[0]


def entities(text, title=""):
    return {mention.name: mention.type for mention in mentions(text, title)}


@pytest.mark.parametrize(
    "text",
    [
        "Hey! Thanks. Sounds good, see you Next Sunday.",
        "The rates are in Table 3, and the method is in Chapter 4 and Appendix II.",
        "We ate French bread on Monday, and told the CEO ASAP.",
        "Walking helps. Swimming helps too.",
        "Opening Hours: from nine until five",
        "Building A Better Water Policy",
        "For the rest, see Special Rules below.",
        "Changes include 4711 Fix the build and 4712 Fix the manual, since a fix was needed.",
        "It prints WARNING when it fails. One warning is harmless, but a second warning is not.",
        "void start_engine (int speed) [Function] Starts the engine",
        "Returns 1 when it worked. The key is then called E_k here.",
        "Multiply it by two. Multiply that by three. Multiply once more, or press Multiply and multiply again.",
        "The team lists him (GK) first.",
    ],
)
def test_capitals_alone_make_no_entity(text):
    assert entities(text) == {}


@pytest.mark.parametrize(
    ("text", "name", "entity_type"),
    [
        ("We thanked Okafor Nwosu warmly.", "Okafor Nwosu", "person"),
        ("We thanked Ann Hill warmly.", "Ann Hill", "person"),
        ("They climbed Beacon Hill at dawn.", "Beacon Hill", "place"),
        ("She grew up in Tarnova.", "Tarnova", "place"),
        ("She works for General Motors now.", "General Motors", "organisation"),
        ("Last year Zentara announced a loss.", "Zentara", "organisation"),
        ("It was published by The Lantern in May.", "The Lantern", "organisation"),
        ("Last year BP announced a loss.", "BP", "organisation"),
        ("Then attach Form W-2 to it.", "Form W-2", "work"),
        ("It is under the General Public License.", "General Public License", "work"),
        ("We read the novel Tarnova twice.", "Tarnova", "work"),
        ("You can run Zentara on any laptop.", "Zentara", "concept"),
        ("We met in Thanksgiving week.", "Thanksgiving", "concept"),
        ("Always set MAX_OPEN_FILES first.", "MAX_OPEN_FILES", "concept"),
        ("The lease ends on 2 May 2020.", "2020-05-02", "date"),
    ],
)
def test_a_name_is_found_whole_and_typed(text, name, entity_type):
    assert entities(text) == {name: entity_type}


def test_words_that_the_document_writes_plainly_are_not_a_person_s_name():
    assert entities("We booked Walnut Pantry for lunch.")["Walnut Pantry"] == "person"
    assert entities("We booked Walnut Pantry for a walnut cake.")["Walnut Pantry"] == "concept"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("The World Health Organization met. Then the WHO voted.", {"World Health Organization"}),
        ("We sued Zentara Inc. last year. We told Zentara why.", {"Zentara Inc"}),
        ("They left the U.S. for good, as the USA had changed.", {"United States"}),
        ("We saved two PDFs as one PDF.", {"PDF"}),
        ("We met Ann B. Lee there, and later Ann Lee and then Lee again.", {"Ann B. Lee"}),
        ("Watching Marta Quill is a joy. We all admire Marta Quill.", {"Marta Quill"}),
        ("It needs Zentara 10.4 or Zentara 11.2 to start.", {"Zentara"}),
        ("We asked Zentara CEO Marta Quill about it.", {"Zentara", "Marta Quill"}),
        ("He married Catherine of Aragon, and never saw Aragon.", {"Catherine of Aragon", "Aragon"}),
        ("We saw the Denver Foxes win. Then the Foxes lost.", {"Denver Foxes"}),
    ],
)
def test_one_thing_has_one_name_and_two_things_have_two(text, names):
    assert set(entities(text)) == names


def test_the_usual_spelling_is_shown():
    assert set(entities("It is for ZENTARA only, so we told Zentara.")) == {"Zentara"}
    assert set(entities("It is for ZNT, with ZNT, on ZNT or near ZNT, never Znt.")) == {"ZNT"}


def test_a_speaker_s_first_name_is_the_speaker():
    found = mentions("MartaQuill: hello\nTomBirch: Thanks Marta, see you in Lisbon")
    assert [(each.name, each.role) for each in found] == [
        ("Marta Quill", Role.SPEAKER),
        ("Tom Birch", Role.SPEAKER),
        ("Marta Quill", Role.NAMED),
        ("Lisbon", Role.NAMED),
    ]


def test_a_phrase_is_a_topic_when_it_recurs():
    assert entities("We checked the water filter.") == {}
    text = (
        "We checked the water filter. Is the water filter new? Keep the water filters dry, as water filters are dear."
    )
    assert entities(text) == {"water filter": "concept"}


def test_a_title_is_typed_by_its_qualifier():
    assert entities("It was shot in a week.", "Marta Quill (film)") == {"Marta Quill": "work"}


def test_each_mention_carries_its_sentence():
    text = "It rained. We met Marta Quill in Lisbon. It was late."
    assert {text[each.start : each.end] for each in mentions(text)} == {"We met Marta Quill in Lisbon."}


CHINESE = (
    "2024年3月5日，王小明在北京大学会见了李华教授。李华表示，上海正在研究人工智能。王小明读过《红楼梦》，也懂人工智能。"
)


def test_chinese_has_names_of_every_type():
    assert entities(CHINESE) == {
        "2024-03-05": "date",
        "王小明": "person",
        "李华": "person",
        "北京大学": "organisation",
        "上海": "place",
        "红楼梦": "work",
        "人工智能": "concept",
    }


def test_japanese_has_names():
    assert entities("田中さんは東京大学で『雪国』を読みました。") == {
        "田中": "person",
        "東京大学": "organisation",
        "雪国": "work",
    }


def test_a_chinese_document_gets_a_graph_whose_relations_show_their_sentence(tmp_path):
    with MiniRAG(tmp_path) as rag:
        rag.insert(CHINESE)
        relations = rag.graph.relations().items
    shown = {frozenset((each.source_name, each.target_name)): each.description for each in relations}
    assert shown[frozenset(("王小明", "北京大学"))] == CHINESE[: CHINESE.index("。") + 1]
