"""The OpenAI, Azure and LoLLMs bindings, against a server on loopback."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from recording_server import PATIENCE, STALL, delta, events

from minirag_core.errors import ModelError
from minirag_core.models.keys import store_key

QUESTION = [{"role": "user", "content": "When?"}]
ANSWER = "The lease ends in March."


@pytest.fixture
def chat(models, server):
    def opened(binding="openai", path="", **settings):
        return models(llm_binding=binding, llm_model="m 1", llm_binding_host=server.host + path, **settings).chat(
            "query"
        )

    return opened


def answer(model):
    return "".join(model.stream(QUESTION, 20, Event()))


@pytest.mark.parametrize(
    ("binding", "path", "called"),
    [
        ("openai", "", "/v1/chat/completions"),
        ("openai", "/api/v3/", "/api/v3/chat/completions"),
        ("openai", "/v1/chat/completions", "/v1/chat/completions"),
        ("lollms", "/", "/v1/chat/completions"),
        ("azure_openai", "/", "/openai/deployments/m%201/chat/completions?api-version=2024-10-21"),
        ("azure_openai", "/openai/deployments/x/chat/completions?api-version=1", "/openai/deployments/m%201/chat/"),
        ("azure_openai", "/openai/v1", "/openai/v1/chat/completions"),
    ],
)
def test_each_binding_calls_its_route_with_its_kind_of_key(chat, server, binding, path, called):
    store_key(server.host, "made-up")
    assert answer(chat(binding, path)) == ANSWER
    [call] = server.calls
    assert call.path.startswith(called)
    sent = {name: call.headers[name] for name in ("api-key", "Authorization") if name in call.headers}
    assert sent == ({"api-key": "made-up"} if binding == "azure_openai" else {"Authorization": "Bearer made-up"})


def test_it_asks_for_the_schema_and_for_no_thinking(chat, server):
    chat().complete(QUESTION, 20, Event(), {"type": "object"})
    body = server.calls[0].body
    assert body["response_format"]["json_schema"]["schema"] == {"type": "object"}
    assert (body["max_tokens"], body["reasoning_effort"]) == (20, "none")
    assert body["chat_template_kwargs"] == {"enable_thinking": False}


def test_warming_up_costs_no_call(chat, server):
    chat().warm_up(QUESTION)
    assert server.calls == []


def test_what_a_strict_server_refuses_is_left_out_from_then_on(chat, server):
    server.reply_with(400, {"error": {"message": "Unrecognized request argument"}})
    server.reply_with(400, {"error": {"message": "'max_tokens' is not supported. Use 'max_completion_tokens'."}})
    model = chat()
    assert [answer(model), answer(model)] == [ANSWER, ANSWER]
    assert len(server.calls) == 4
    assert server.calls[-1].body.keys() == {"model", "messages", "stream", "temperature", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("message", "accepted_efforts", "expected_efforts"),
    [
        (
            "Unsupported value: '{}' is not supported. Supported values are: 'minimal', 'low'.",
            ["minimal", "low"],
            ["none", "minimal"],
        ),
        ("`reasoning_effort` must be one of `high`, `medium`, or `low`", ["low", "medium", "high"], ["none", "low"]),
        ("Reasoning is mandatory for this endpoint.", ["low", "high"], ["none", "minimal", "low"]),
        ("Unrecognized request argument supplied: reasoning_effort", [None], ["none", None]),
        ("Invalid reasoning_effort", [None], ["none", "minimal", "low", "medium", "high", None]),
    ],
)
def test_rejected_reasoning_effort_falls_back_to_the_lowest_accepted(
    chat, server, message, accepted_efforts, expected_efforts
):
    def reply(body):
        effort = body.get("reasoning_effort")
        return ANSWER if effort in accepted_efforts else (400, {"error": {"message": message.format(effort)}})

    server.says, model = reply, chat()
    assert [answer(model), answer(model)] == [ANSWER, ANSWER]
    assert [call.body.get("reasoning_effort") for call in server.calls] == [*expected_efforts, expected_efforts[-1]]
    assert (server.calls[-1].body["max_tokens"] > 20) == (expected_efforts[-1] is not None)


def test_an_error_about_another_parameter_does_not_raise_the_reasoning_effort(chat, server):
    server.reply_with(400, {"error": {"message": "temperature is not supported with reasoning models"}})
    assert answer(chat()) == ANSWER
    assert [(call.body["reasoning_effort"], "temperature" in call.body) for call in server.calls] == [
        ("none", True),
        ("none", False),
    ]


def test_a_failure_for_another_reason_does_not_turn_thinking_on(chat, server):
    for _ in range(2):
        server.reply_with(400, {"error": {"message": "maximum context length is 8"}})
    model = chat()
    with pytest.raises(ModelError, match="does not fit"):
        answer(model)
    answer(model)
    assert server.calls[-1].body["reasoning_effort"] == "none"


@pytest.mark.parametrize(
    "body",
    [
        events({"choices": []}, {"choices": [{}]}, delta("Yes"), {"choices": None}, "[DONE]"),
        ": keep-alive\n\n" + events({"choices": [{"delta": {"reasoning_content": "Hmm"}}]}, delta("Yes", "stop")),
        events(delta("<think>Hmm</th"), delta("ink>\nYes"), "[DONE]"),
        '{\n"choices": [{"message": {"content": "Yes"}}]\n}',
        events(delta([{"type": "text", "text": "Y"}, {"type": "image_url"}, "e"]), delta([]), delta("s"), "[DONE]"),
        events(delta([{"type": "thinking", "thinking": [{"type": "text", "text": "Hmm"}]}]), delta("Yes"), "[DONE]"),
        '{"choices": [{"message": {"content": [{"type": "text", "text": "Yes"}]}}]}',
    ],
)
def test_replies_as_servers_really_send_them(chat, server, body):
    for _ in range(2):  # a request is repeated if the model turns out to think
        server.reply_with(200, body)
    assert answer(chat()) == "Yes"


@pytest.mark.parametrize(
    ("status", "body", "advice"),
    [
        (401, {"error": {"message": "no"}}, "needs an API key.*minirag models key"),
        (404, {"error": {"message": "No such model."}}, "No such model. Check the model's name"),
        (501, "it broke", "it broke"),
        (200, "<html>Welcome</html>", "does not answer like"),
        (200, events(delta("In")), "broke off"),
        (200, events(delta("In"), {"error": {"message": "crashed"}}), "crashed"),
        (200, events(delta("In", "content_filter")), "content filter"),
    ],
)
def test_failures_are_explained_and_not_repeated(chat, server, status, body, advice):
    server.reply_with(status, body)
    with pytest.raises(ModelError, match=advice):
        answer(chat())
    assert len(server.calls) == 1


def test_lollms_says_how_to_enable_it(chat, server):
    server.reply_with(403, {"detail": "Disabled."})
    with pytest.raises(ModelError, match="Enable its OpenAI-compatible service"):
        answer(chat("lollms"))


def test_no_host_is_assumed(models):
    with pytest.raises(ModelError, match=r"No address is set.*llm_binding_host"):
        answer(models(llm_binding="openai", llm_model="m").chat("query"))


def test_a_busy_server_is_tried_three_times(chat, server):
    for _ in range(5):
        server.reply_with(429, {"error": "Slow down."}, Retry_After="0")
    with pytest.raises(ModelError, match=r"Slow down\. Try again later"):
        answer(chat())
    assert len(server.calls) == 3
    assert answer(chat()) == ANSWER


def test_a_role_has_its_own_time_out(chat, server):
    server.scripted.append(STALL)
    with pytest.raises(ModelError, match=r"nothing for 0\.2 seconds.*query_llm_timeout"):
        answer(chat(query_llm_timeout=0.2))


def test_cancelling_hangs_up_before_the_first_token(chat, server):
    server.scripted.append(STALL)
    cancel = Event()
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(list, chat().stream(QUESTION, 20, cancel))
        call = server.stalled.get(timeout=PATIENCE)
        cancel.set()
        assert reply.result(PATIENCE) == []
    assert call.hung_up.wait(PATIENCE)
