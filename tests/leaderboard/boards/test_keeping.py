import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from leaderboard.boards.reported import load_paper_results
from portal.accounts.tokens import issue_token
from tests.leaderboard.boards.scenes import board, enter, release_of, tasks
from tests.people import client_of, make_person

pytestmark = pytest.mark.django_db
both_routes = pytest.mark.parametrize("address", ["/", "/api/v1/leaderboard/"])


@pytest.fixture
def release():
    release = release_of(tasks(2))
    enter(release, "First", [1, 1])
    enter(release, "Second", [1, 0])
    return release


def queries_for(client, address):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(address).status_code == 200
    return len(queries)


@both_routes
def test_queries_do_not_grow_with_the_entries_and_a_kept_page_takes_one(client, release, address):
    client.get(address)
    enter(release, "Third", [0, 0])
    few = queries_for(client, address)
    for number in range(6):
        enter(release, f"Model {number}", [0, 0])

    assert queries_for(client, address) == few
    assert queries_for(client, address) == 1


@both_routes
def test_the_etag_holds_until_a_result_arrives(client, release, address):
    first = client.get(address)
    held = {"If-None-Match": first["ETag"]}
    assert client.get(address, headers=held).status_code == 304
    assert client.head(address, headers=held).status_code == 304

    enter(release, "Third", [0, 0])

    assert "Third" in client.get(address, headers=held).text


def test_a_kept_page_has_the_same_headers_as_a_fresh_one(client, release):
    fresh, kept = client.get("/"), client.get("/")

    assert (dict(kept.headers), kept.content) == (dict(fresh.headers), fresh.content)
    assert "Content-Security-Policy" in kept


def test_a_new_release_shows_at_once(client, release):
    client.get("/")
    load_paper_results()
    assert "The ALE paper" in client.get("/").text
    assert board(client)["release"] == "release-1"

    release_of(tasks(1))

    assert board(client)["release"] == "release-2"


def test_one_persons_page_is_never_served_to_another(client, release):
    person = make_person("developer")
    own = client_of(person).get("/")

    assert person.name not in client.get("/").text
    assert person.name in client_of(person).get("/").text
    assert "private" in own["Cache-Control"]


def test_a_token_is_checked_even_where_a_page_is_kept(client, release):
    board(client)
    good = issue_token(make_person("developer"), "script", ["read"])

    statuses = [
        client.get("/api/v1/leaderboard/", headers={"Authorization": f"Bearer {token}"}).status_code
        for token in (good, "le_unknown")
    ]

    assert statuses == [200, 401]


def test_kept_answers_count_towards_the_rate_limit_which_says_when_to_retry(client, release, settings):
    settings.API_REQUESTS_PER_MINUTE = 3

    responses = [client.get("/api/v1/leaderboard/") for _ in range(4)]

    assert [each.status_code for each in responses] == [200, 200, 200, 429]
    assert 0 < int(responses[-1]["Retry-After"]) <= 60
    assert client.get("/").status_code == 200


def test_the_api_comes_in_pages(client, release):
    first = board(client, page_size=1)
    second = client.get(first["next"]).json()

    assert (first["count"], second["next"]) == (2, None)
    assert [page["results"][0]["model"] for page in (first, second)] == ["First", "Second"]
