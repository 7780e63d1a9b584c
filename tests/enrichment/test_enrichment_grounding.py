"""Only what the passage says gets from a model's reply into the graph."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minirag_core.enrichment.grounding import ground
from minirag_core.enrichment.prompt import SCHEMA
from minirag_core.graph.instant import extract_mentions

TEXT = "The harbour master, Mara Quill, repaired the old crane in Port Ellery.\n\nOn Sunday a stranger sold two kayaks."


def grounded(reply, text=TEXT):
    reply = reply if isinstance(reply, str) else json.dumps(reply)
    return ground(reply, text, extract_mentions([(text, "")], "")[0])


def added(reply, text=TEXT):
    return {each.name: each.type for each in grounded(reply, text).mentions}


def stated(facts, text=TEXT):
    return [each.description for each in grounded({"facts": facts}, text).relations]


def test_a_name_is_kept_as_the_passage_spells_it_and_with_its_sentence():
    (mention,) = grounded({"things": ["The KAYAKS"]}).mentions
    assert (mention.name, TEXT[mention.start : mention.end]) == ("kayaks", "On Sunday a stranger sold two kayaks.")


@pytest.mark.parametrize("name", ["submarine", "ran", "the", "Sunday", "two", "", "repaired the old crane", 7, None])
def test_what_is_absent_or_names_nothing_is_dropped(name):
    assert added({"things": [name, "kayaks"]}) == {"kayaks": "concept"}


def test_what_the_rules_found_keeps_its_name_and_type():
    found = grounded({"places": ["Quill"], "facts": [["Quill", "repaired", "crane"]]})
    assert [each.name for each in found.mentions] == ["crane"]
    assert found.relations == [("maraquill", "crane", "repaired", "Mara Quill repaired crane")]


def test_a_plain_phrase_is_no_person():
    assert added({"people": ["old crane"]}) == {"old crane": "concept"}


def test_a_name_is_found_in_text_without_spaces():
    assert added({"things": ["起重机", "潜艇"]}, "他修好了起重机。") == {"起重机": "concept"}


@pytest.mark.parametrize(
    "fact",
    [
        ["Mara Quill", "repaired", "submarine"],
        ["Mara Quill", "stole", "crane"],
        ["Mara Quill", "sold", "kayaks"],
        ["Mara Quill", "repaired", "Quill"],
        ["crane", "repaired", "Mara Quill"],
        ["Mara Quill", "repaired the old crane in", "crane"],
        ["Mara Quill", "", "crane"],
        ["Mara Quill", "crane"],
    ],
)
def test_a_fact_that_the_passage_does_not_state_is_dropped(fact):
    assert stated([fact]) == []


def test_a_fact_may_be_stated_in_the_passive():
    assert stated([["Mara Quill", "repaired", "crane"]], "The crane was repaired by Mara Quill.") != []


def test_in_a_chat_a_fact_belongs_to_the_one_who_says_it():
    chat = "Ann: I bought a kayak.\nBob: Lovely! I painted the shed."
    assert stated([["Ann", "bought", "kayak"], ["Ann", "painted", "shed"]], chat) == ["Ann bought kayak"]


@pytest.mark.parametrize("reply", ['Here it is: ```json\n{"things": ["kayaks"]}\n```', '{"things": ["kayaks", "cra'])
def test_a_reply_in_prose_or_cut_short_keeps_what_it_finished(reply):
    assert added(reply) == {"kayaks": "concept"}


@pytest.mark.parametrize(
    ("reply", "usable"),
    [({"things": []}, True), ({"things": ["submarine"]}, False), ("I cannot.", False), ({"answer": 1}, False)],
)
def test_a_reply_is_usable_if_it_names_something_that_is_there_or_nothing(reply, usable):
    assert grounded(reply).usable is usable


VALUES = st.recursive(st.sampled_from(TEXT.split()) | st.text(max_size=5) | st.none(), lambda each: st.lists(each))


@given(st.dictionaries(st.sampled_from(SCHEMA["required"]), VALUES) | st.text())
def test_no_reply_adds_a_name_that_is_not_in_its_sentence(reply):
    assert all(each.name in TEXT[each.start : each.end] for each in grounded(reply).mentions)
