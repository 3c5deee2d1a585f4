import csv
import json
from concurrent.futures import ThreadPoolExecutor

from benchmarks.server import serving
from tests import samples


def test_real_examinees_reach_over_rest_the_decisions_of_replay(data, server, command, tmp_path):
    items, responses = (data / "skills/fraction_subtraction" / name for name in ("dina_items.csv", "responses.csv"))
    command("convert", items, "-o", tmp_path / "instrument.json")
    api = server.api()
    instrument = api.post("/instruments", json=json.loads((tmp_path / "instrument.json").read_text())).json()["id"]

    def sit(answers):
        view = api.post("/sessions", json={"instrument": instrument}).json()
        while not view["done"]:
            item = view["next"][0]["item"]
            told = {"step": view["step"], "item": item, "outcome": int(answers[item])}
            view = api.post(f"/sessions/{view['id']}/responses", json=told).json()
        return api.post(f"/sessions/{view['id']}/close").json()

    def essence(result, length):
        return (
            length,
            result["reason"],
            result["decision"] | {"probability": round(result["decision"]["probability"], 9)},
        )

    with ThreadPoolExecutor(4) as pool:
        live = [
            essence(view, view["step"]) for view in pool.map(sit, csv.DictReader(responses.read_text().splitlines()))
        ]
    assert live == [essence(result, result["items"]) for result in command.json("replay", items, responses)["results"]]
    assert len(live) == len(api.get(f"/instruments/{instrument}/results.csv").text.splitlines()) - 1 == 536


def test_a_session_goes_on_after_a_restart_on_two_workers(database_url):
    with serving(database_url) as server:
        api = server.api()
        instrument = api.post("/instruments", json=samples.two_skills()).json()["id"]
        view = api.post("/sessions", json={"instrument": instrument, "strategy": {"select": "random"}}).json()
        for step in range(2):
            told = {"step": step, "item": view["next"][0]["item"], "outcome": 1}
            view = api.post(f"/sessions/{view['id']}/responses", json=told).json()
    with serving(database_url, "--workers", "2") as server:
        resumed = server.api().get(f"/sessions/{view['id']}").json()
    assert (resumed["next"], resumed["responses"]) == (view["next"], view["responses"])
