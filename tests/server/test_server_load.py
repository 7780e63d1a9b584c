import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, takewhile

import pytest


@pytest.mark.slow
def test_32_clients_query_during_uploads_for_a_minute(server, model):
    end = time.monotonic() + 60

    def until_the_end():
        return takewhile(lambda _: time.monotonic() < end, count())

    def ask(client):
        question = {"query": "Where does Marta Quill keep bees?", "only_context": client % 4 > 0}
        replies = [server.post("/query", **question) for _ in until_the_end()]
        assert all("Lisbon" in each["answer"] for each in replies)
        return len(replies)

    with ThreadPoolExecutor(32) as clients:
        asked, tracks = clients.map(ask, range(32)), []
        for number in until_the_end():
            file = (f"crate{number}.txt", f"Crate number {number} holds {number * 3} lemons.".encode())
            tracks.append(server.client.post("/documents/upload", files={"file": file}).raise_for_status().json())
        print(f"{sum(asked)} queries, {len(tracks)} uploads")
    assert {server.finished(each["track_id"])["status"] for each in tracks} == {"completed"}
    assert server.get("/info")["documents"] == 3 + len(tracks)
