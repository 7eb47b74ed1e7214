"""An operator runs an agent through a real site, its workers and its sandbox. Only the model is scripted."""

from playwright.sync_api import expect

from tests.browser.driving import PHONE, fill, fits_its_window, follow, press, sees, sign_in
from tests.leaderboard.runs.scenes import SOLVE
from tests.model_server import ModelServer, Said, call
from tests.site import Site, wait_for

SCENE = """
from tests.leaderboard.scenes import publish, titled
from tests.people import make_person
make_person("operator", email="operator@example.org")
publish(private=titled("Cost schedule"))
"""


def test_an_operator_runs_an_agent_on_a_private_task_and_reads_its_steps(browser, tmp_path):
    def reply(request):
        return Said("The costs are priced.") if request.results else call("shell", command=SOLVE)

    with ModelServer(reply) as model, Site(tmp_path, **model.settings(may_see_private=True)) as site:
        site.python(SCENE)
        page = sign_in(browser, site, "operator@example.org", viewport=PHONE)
        follow(page, "Runs")
        follow(page, "Register an agent")
        page.get_by_label("Model", exact=True).fill("openai/scripted")
        press(page, "Register the agent")
        fill(page, {"Repeats": "2"})
        press(page, "Start the run")
        sees(page, "2 of 2")
        expect(page.get_by_text("Passed")).to_have_count(2)

        follow(page, "Cost schedule")
        sees(page, "input/quotes.csv > output/costs.csv")
        sees(page, "120 tokens in, 15 out")
        sees(page, "The costs are priced.")
        assert fits_its_window(page)

        def ranked():
            [row] = page.request.get("/api/v1/leaderboard/?set=private").json()["results"]
            return row["rank"] and row

        row = wait_for(ranked)
        assert (row["model"], row["trust"], row["pass_rate"]) == ("scripted", "run-here", 1)
        assert page.faults == []
