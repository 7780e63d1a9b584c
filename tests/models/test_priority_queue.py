"""Questions, then merges, then extraction."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from recording_server import PATIENCE, STALL

from minirag_core.models.priority import Priority


def said(text):
    return [{"role": "user", "content": text}]


def order(server):
    return [call.body["messages"][0]["content"] for call in server.calls]


def until_waiting(model, count):
    deadline = time.monotonic() + PATIENCE
    while len(model.queue._waiting) < count:
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def pool():
    pool = ThreadPoolExecutor(8)
    yield pool
    pool.shutdown(wait=False)


@pytest.fixture
def suite(models, server):
    server.says = lambda body: f"about {body['messages'][0]['content']}"
    return models(llm_binding="ollama", llm_model="large", extract_llm_model="small")


def test_a_question_stops_background_work_which_is_then_done_again_in_order(suite, server, pool):
    extract = suite.chat("extract")
    server.scripted.append(STALL)
    first = pool.submit(extract.complete, said("first"), 9, Event())
    interrupted = server.stalled.get(timeout=PATIENCE)
    merge = pool.submit(extract.complete, said("merge"), 9, Event(), None, Priority.MERGE)
    until_waiting(extract, 1)
    assert "".join(suite.chat("query").stream(said("question"), 9, Event())) == "about question"
    assert interrupted.hung_up.wait(PATIENCE)
    assert (first.result(PATIENCE), merge.result(PATIENCE)) == ("about first", "about merge")
    assert order(server) == ["first", "question", "merge", "first"]


def test_a_merge_overtakes_extraction_that_came_earlier(suite, server, pool):
    extract, cancel = suite.chat("extract"), Event()
    server.scripted.append(STALL)
    running = pool.submit(extract.complete, said("running"), 9, cancel)
    server.stalled.get(timeout=PATIENCE)
    waiting = []
    for priority in (Priority.EXTRACTION, Priority.MERGE):
        waiting.append(pool.submit(extract.complete, said(priority.name), 9, Event(), None, priority))
        until_waiting(extract, len(waiting))
    cancel.set()
    assert [each.result(PATIENCE) for each in (running, *waiting)] == [None, "about EXTRACTION", "about MERGE"]
    assert order(server) == ["running", "MERGE", "EXTRACTION"]


def test_a_role_makes_no_more_calls_at_once_than_it_may(models, server, pool):
    suite = models(llm_binding="openai", llm_model="m", llm_binding_host=server.host, extract_max_async_llm=2)
    extract = suite.chat("extract")
    server.scripted.extend([STALL] * 3)
    replies = [pool.submit(extract.complete, said("?"), 9, Event()) for _ in range(3)]
    for _ in range(2):
        server.stalled.get(timeout=PATIENCE)
    until_waiting(extract, 1)
    suite.close()
    assert [reply.result(PATIENCE) for reply in replies] == [None] * 3
    assert len(server.calls) == 2


def test_a_search_stops_background_work_on_this_computer(suite, server, pool):
    server.scripted.append(STALL)
    reply = pool.submit(suite.chat("extract").complete, said("it"), 9, Event())
    call = server.stalled.get(timeout=PATIENCE)
    with suite.making_way():
        assert call.hung_up.wait(PATIENCE)
        assert len(server.calls) == 1
    assert reply.result(PATIENCE) == "about it"


def test_a_reply_cut_short_by_a_change_of_model_is_not_taken_for_whole(suite, server, pool):
    server.scripted.append(STALL)
    answerer = suite.chat("query").model
    reply = pool.submit(suite.chat("extract").complete, said("it"), 9, Event())
    server.stalled.get(timeout=PATIENCE)
    suite.apply(suite.settings.changed(extract_llm_model="other"))
    assert reply.result(PATIENCE) is None
    assert suite.chat("extract").identity == "ollama:other"
    assert suite.chat("query").model is answerer


def test_a_stream_left_half_read_keeps_nobody_waiting(suite):
    half_read = suite.chat("query").stream(said("one"), 9, Event())
    next(half_read)
    assert suite.chat("extract").complete(said("two"), 9, Event()) == "about two"


def test_a_model_of_the_caller_s_own_serves_every_role_and_stays_open(models, scripted_model):
    scripted_model.reply = "<think>Hmm.</think> {}"
    suite = models(scripted_model)
    assert suite.chat("extract").complete(said("?"), 9, Event(), {"type": "object"}) == "{}"
    suite.close()
    assert not scripted_model.closed


def test_total_tokens_narrow_the_answer_model_s_window(models, scripted_model):
    suite = models(scripted_model, max_total_tokens=100)
    prompt = said("word " * 41)
    assert suite.chat("query").room_left(prompt) == 60
    assert suite.chat("query").within(30).room_left(prompt) < 0
    assert suite.chat("extract").room_left(prompt) == scripted_model.room_left(prompt)
