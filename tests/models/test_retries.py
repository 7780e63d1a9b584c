"""Retries of failed requests, and the delay that a server requests before them."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from queue import SimpleQueue
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st
from recording_server import PATIENCE as TIMEOUT_SECONDS

from minirag_core.errors import ModelError
from minirag_core.models import client
from minirag_core.models.retry_after import parse_retry_after

QUESTION = [{"role": "user", "content": "When?"}]
ANSWER = "The lease ends in March."
SERVER_DATE = "Wed, 21 Oct 2015 07:28:00 GMT"


@pytest.fixture(params=["ollama", "openai"])
def model(request, models, server):
    return models(llm_binding=request.param, llm_model="m", llm_binding_host=server.host).chat("query")


@pytest.mark.parametrize(
    ("headers", "expected_seconds"),
    [
        ({"Retry-After": "60"}, 60),
        ({"Retry-After": " 1.5 "}, 1.5),
        ({"Retry-After": "2", "retry-after-ms": "1250"}, 1.25),
        ({"Retry-After": "2", "retry-after-ms": "soon"}, 2),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:45 GMT", "Date": SERVER_DATE}, 45),
        ({"Retry-After": "Wed Oct 21 07:29:00 2015", "Date": SERVER_DATE}, 60),
        ({"Retry-After": SERVER_DATE}, 0),
        ({"Retry-After": "-1"}, None),
        ({"Retry-After": "nan"}, None),
        ({}, None),
    ],
)
def test_retry_after_is_parsed(headers, expected_seconds):
    assert parse_retry_after(headers.get) == expected_seconds


def test_http_date_uses_local_clock_without_date_header():
    retry_time = format_datetime(datetime.now(UTC) + timedelta(days=10), usegmt=True)
    assert parse_retry_after({"Retry-After": retry_time}.get) == pytest.approx(10 * 86_400, rel=0.01)


@given(st.dictionaries(st.sampled_from(["Retry-After", "retry-after-ms", "Date"]), st.text()))
def test_any_header_gives_no_delay_or_a_nonnegative_one(headers):
    assert (parse_retry_after(headers.get) or 0) >= 0


@pytest.mark.parametrize(
    ("headers", "expected_seconds"), [({"Retry_After": "60"}, 60), ({"Retry_After_Ms": "25500"}, 25.5)]
)
def test_client_waits_for_the_whole_requested_delay(model, server, monkeypatch, headers, expected_seconds):
    delays = []

    class RecordingEvent(Event):
        def wait(self, timeout):
            delays.append(timeout)

    monkeypatch.setattr(client, "Event", RecordingEvent)
    server.reply_with(429, {"error": "Rate limit."}, **headers)
    assert model.complete(QUESTION, 20, Event()) == ANSWER
    assert delays == [expected_seconds]


def test_cancel_interrupts_the_delay(model, server, monkeypatch):
    delays, interruptions, cancel = SimpleQueue(), SimpleQueue(), Event()

    class RecordingEvent(Event):
        def wait(self, timeout):
            delays.put(timeout)
            interruptions.put(is_interrupted := super().wait(timeout))
            return is_interrupted

    monkeypatch.setattr(client, "Event", RecordingEvent)
    server.reply_with(429, {"error": "Rate limit."}, Retry_After="250")
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(model.complete, QUESTION, 20, cancel)
        assert delays.get(timeout=TIMEOUT_SECONDS) == 250
        cancel.set()
        assert reply.result(TIMEOUT_SECONDS) is None
    assert interruptions.get(timeout=TIMEOUT_SECONDS)
    assert len(server.calls) == 1


def test_delay_beyond_the_timeout_raises_an_error_that_names_it(model, server):
    server.reply_with(429, {"error": "Quota exceeded."}, Retry_After="86400")
    with pytest.raises(ModelError, match=r"wait of 86,400 seconds.*timeout of 300 seconds.*llm_timeout"):
        model.complete(QUESTION, 20, Event())
    assert len(server.calls) == 1


def test_status_500_is_attempted_three_times(model, server):
    for _ in range(5):
        server.reply_with(500, {"error": "Internal error."})
    with pytest.raises(ModelError, match="Internal error"):
        model.complete(QUESTION, 20, Event())
    assert len(server.calls) == 3
    assert model.complete(QUESTION, 20, Event()) == ANSWER
