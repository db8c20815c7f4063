"""A collection over HTTP."""

import gc
from itertools import islice

import orjson
import pytest

from tests.app.server import error_of, random_model, serving
from tests.command import wait_for
from tests.documents import TICKETS, ticket_vectors
from wordwell.app.routes import documents
from wordwell.app.routes.vectors import searches
from wordwell.models.documents.collection import Hit
from wordwell.models.vectors.questions.candidates import Neighbor
from wordwell.trainers.documents.indexing import index

SEARCH, SIMILAR = "/v1/models/tickets/search", "/v1/models/tickets/similar"


@pytest.fixture(scope="module")
def collection():
    return index([*TICKETS, {"id": 1, "text": "A numbered one"}], vectors=ticket_vectors())


@pytest.fixture(scope="module")
def folder(tmp_path_factory, collection):
    folder = tmp_path_factory.mktemp("collections")
    collection.save(folder / "tickets")
    random_model().save(folder / "words")
    return folder


@pytest.fixture(scope="module")
def service(folder):
    with serving(folder, "--poll-interval", 0.05, "--max-work", 0.1) as server:
        yield server


def as_json(hits):
    return {"hits": [hit._asdict() | {"score": pytest.approx(hit.score)} for hit in hits]}


def test_the_answers_are_those_of_python(service, collection):
    options = {"k": 2, "mode": "hybrid", "where": {"priority": [1, "3", None], "open": True}}
    found = service.post(SEARCH, json={"queries": ["refund", "xqzvk"], **options}).json()

    assert found == {"results": [as_json(collection.search("refund", **options)), {"hits": []}]}
    assert {hit["id"] for hit in found["results"][0]["hits"]} == {"t1", "t6"}
    assert service.get(SIMILAR, params={"id": "t1", "k": 3}).json() == as_json(collection.similar("t1", 3))


def test_the_examples_in_the_schema_work(service):
    paths = service.get("/openapi.json").json()["paths"]
    body = paths["/v1/models/{model}/search"]["post"]["requestBody"]["content"]["application/json"]["example"]
    given = {
        p["name"]: p["example"]
        for p in paths["/v1/models/{model}/similar"]["get"]["parameters"]
        if "example" in p
    }

    assert service.post(SEARCH, json=body).json()["results"][0]["hits"][0]["id"] == "t1"
    assert service.get(f"/v1/models/{given.pop('model')}/similar", params=given).json()["hits"]


def test_mistakes_have_their_codes(service):
    def refusal(status, **fields):
        return error_of(service.post(SEARCH, json={"queries": ["late"]} | fields), status)

    assert error_of(service.get(SIMILAR, params={"id": "t9"}), 404)["code"] == "unknown_document"
    assert refusal(400, where={"teem": "app"})["param"] == "where"
    assert refusal(400, where={"team": {"not": "app"}})["code"] == "invalid_input"
    assert refusal(400, mode="fuzzy")["param"] == "mode"
    assert refusal(400, queries=["late"] * 2048)["code"] == "too_much_work"
    assert (
        error_of(service.post("/v1/models/words/search", json={"queries": []}), 400)["code"]
        == "wrong_model_kind"
    )
    embedded = service.post("/v1/embeddings", json={"model": "tickets", "input": "late"})
    assert error_of(embedded, 400)["code"] == "wrong_model_kind"


def test_a_new_version_is_served_and_no_text_is_logged(service, folder):
    def texts():
        answer = service.post("/v1/models/notes/search", json={"queries": ["secret"]})
        return answer.is_success and [hit["text"] for hit in answer.json()["results"][0]["hits"]]

    for text in ("secret one", "secret two"):
        index([text], vectors="none").save(folder / "notes", force=True)
        wait_for(lambda text=text: texts() == [text])
    wait_for(lambda: "/search" in service.log)

    assert "/search" in service.get("/metrics").text
    assert "secret" not in service.log + service.get("/metrics").text + service.get("/v1/models").text


def test_documents_are_listed_and_read_whole(service):
    def get(route, **fields):
        return service.get(f"/v1/models/tickets/{route}", params=fields)

    rows = [
        {"id": row["id"], "text": row["text"], "fields": {n: row[n] for n in ("team", "priority", "open")}}
        for row in TICKETS
    ]
    assert get("documents", k=3, offset=1).json() == {"documents": rows[1:4]}
    assert get("documents", offset=10**30).json() == {"documents": []}
    assert get("document", id="t5").json() == rows[4]
    assert error_of(get("document", id="t9"), 404)["code"] == "unknown_document"
    assert get("fields", k=1).json()["fields"]["open"] == [True]


def test_only_values_that_suit_a_filter_are_suggested_commonest_first():
    teams = ["b", "a", "a", "c", "a", "c", None]
    rows = [{"text": "late", "team": team, "body": "x" * 201, "tags": ["x"]} for team in teams]
    collection = index(rows, text_column="text", vectors="none")

    assert collection.fields.commonest(2) == {"team": ["a", "c"], "body": [], "tags": []}
    assert index(["late"], vectors="none").fields.commonest(2) == {}


def test_the_work_limit_bounds_the_size_of_an_answer():
    """At the default of ten seconds, to 200 MB."""
    long = index(
        [{"text": f"refund {n} " + "word " * 550, "note": "x" * 900} for n in range(20)], vectors="none"
    )
    size = len(orjson.dumps(list(documents.search(long, ["refund"], 20))))
    assert size > 20 * 3600 and 10 * size / long.search_cost(["refund"], 20, None, False) < 200e6


def test_many_results_are_never_alive_at_once(collection):
    """A full garbage collection would visit them all, and hold up every other request meanwhile."""
    search = dict.fromkeys(["max_rank", "among", "exclude"]) | {"exact": False, "skip_unknown": False}
    words = searches.neighbors_of_each(random_model(), ["w1"] * 100, k=3, subwords=True, **search)["results"]
    for results, kind in (words, Neighbor), (documents.search(collection, ["refund"] * 100, 3), Hit):
        before = sum(type(each) is kind for each in gc.get_objects())
        assert len(list(islice(results, 50))) == 50
        assert sum(type(each) is kind for each in gc.get_objects()) - before <= 3
        assert len(list(results)) == 50
