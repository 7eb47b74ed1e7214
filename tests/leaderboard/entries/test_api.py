import pytest
from django.test import Client

from portal.accounts.tokens import issue_token
from portal.jobs import work_off
from tests.leaderboard.scenes import NEARLY, RIGHT, answers, make_entry, publish, titled, zip_file
from tests.people import make_person

pytestmark = pytest.mark.django_db


def caller(person, scope="submit"):
    return Client(headers={"Authorization": f"Bearer {issue_token(person, 'test', [scope])}"})


@pytest.fixture
def task():
    [task] = titled("Costs")
    publish([task])
    return task


def test_a_token_takes_an_entry_from_its_zip_to_a_dispute(task):
    api = caller(make_person("developer"))
    entry = api.post("/api/v1/my/entries/", {"harness": "Loop", "model": "m"}, "application/json").json()["id"]
    first, again = (
        api.post("/api/v1/submissions/", {"entry": entry, "file": zip_file(answers({task: NEARLY}))}) for _ in "12"
    )
    assert (first.status_code, again.json()["id"]) == (202, first.json()["id"])
    work_off()

    url = f"/api/v1/submissions/{first.json()['id']}/"
    assert api.get(url).json()["progress"] == {"stage": "graded", "done": 1, "total": 1}
    tasks = api.get(f"{url}tasks/")
    [result] = tasks.json()["results"]
    assert (result["task"], result["outcome"], result["score"]) == (task.slug, "failed", 0.8)
    assert "1053.5" not in tasks.text
    assert api.get("/api/v1/my/quota/").json()["left"] == 4

    dispute = f"/api/v1/grades/{result['grade']}/dispute/"
    assert api.post(dispute, {"reason": "Near enough."}).status_code == 201
    assert api.get(dispute).json()["upheld"] is None
    assert api.delete(f"/api/v1/my/entries/{entry}/").status_code == 409
    assert api.post(f"/api/v1/my/entries/{entry}/withdraw/", {"reason": "Old."}).json()["withdrawal_reason"] == "Old."


def test_a_spent_quota_says_when_to_retry(task, settings):
    settings.SUBMISSIONS_PER_DAY, entry = 1, make_entry()
    _, refused = (
        caller(entry.owner).post("/api/v1/submissions/", {"entry": entry.pk, "file": zip_file(answers({task: text}))})
        for text in (NEARLY, RIGHT)
    )
    assert refused.status_code == 429
    assert int(refused["Retry-After"]) > 80_000


def test_a_reading_token_cannot_submit_and_nobody_reaches_anothers_entry(task):
    entry = make_entry()
    reader, outsider = caller(entry.owner, "read"), caller(make_person("developer"))
    assert reader.get("/api/v1/my/entries/").json()["count"] == 1
    for api, status in [(reader, 403), (outsider, 404), (Client(), 401)]:
        body = {"entry": entry.pk, "file": zip_file(answers({task: RIGHT}))}
        assert api.post("/api/v1/submissions/", body).status_code == status


def test_an_operator_has_no_quota():
    quota = caller(make_person("operator")).get("/api/v1/my/quota/").json()
    assert quota == {"limit": None, "left": None, "resets_at": None}


@pytest.mark.parametrize(
    "body", [[], {}, {"entry": 10**30, "upload": "0" * 32}, {"entry": 1}, {"entry": 1, "upload": "x", "set": "all"}]
)
def test_a_malformed_request_is_refused(body):
    response = caller(make_person("developer")).post("/api/v1/submissions/", body, "application/json")
    assert response.status_code in (400, 404)
