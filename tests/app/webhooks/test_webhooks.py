import re

import httpx2
import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from app.accounts import workspaces
from app.jobs import attempts
from app.jobs import service as jobs

URL = "https://receiver.test/hooks?from=ascertain"


@pytest.fixture
def hook(api, post):
    return api.post("/api/v1/webhooks", json={"url": URL}).raise_for_status().json()


def received(post, secret):
    post.send()
    return [Webhook(secret).verify(request.content, dict(request.headers)) for request in post.requests]


def test_a_close_and_its_revision_arrive_signed_with_ids_only(hook, post, sitting_of):
    sitting = sitting_of(subject="Student 7")
    sitting.finish()
    sitting.post("close").raise_for_status()
    sitting.post("corrections", response=0, outcome=0).raise_for_status()
    ids = {"session": sitting.view["id"], "instrument": sitting.instrument}
    events = [(event["type"], event["data"]) for event in received(post, hook["secret"])]
    assert events == [("session.closed", ids | {"revision": number}) for number in (1, 2)]


def test_a_rescoring_is_a_revision(hook, post, class_of):
    group = class_of(1)
    item = group.take(0).responses[0].item
    group.api.put(f"/api/v1{group.page}/items/{item}/scoring", json={"action": "void"}).raise_for_status()
    assert [event["data"]["revision"] for event in received(post, hook["secret"])] == [1, 2]


def test_a_job_tells_of_its_end_once(hook, post, transaction):
    with transaction() as db:
        actor = workspaces.command_line(db)
        first, second = (jobs.submit(db, actor, "study", "A study", {}).id for _ in range(2))
        attempt = attempts.claim(db)
        attempt.finish(db, {})
        attempt.end(db, "failed")
        jobs.cancel(db, actor, first)
        jobs.cancel(db, actor, second)
    ended = {event["data"]["job"]: event["data"]["status"] for event in received(post, hook["secret"])}
    assert (ended, len(post.requests)) == ({first: "finished", second: "cancelled"}, 2)


def test_a_retry_keeps_its_id_and_takes_the_new_secret(api, hook, post, sitting):
    sitting.finish()
    post.reply = lambda _: httpx2.Response(401)
    post.send()
    secret = api.post(f"/api/v1/webhooks/{hook['id']}/secret").json()["secret"]
    post.reply = lambda _: httpx2.Response(200)
    post.later()
    first, second = post.requests
    assert (first.headers["webhook-id"], first.content) == (second.headers["webhook-id"], second.content)
    assert Webhook(secret).verify(second.content, dict(second.headers))["type"] == "session.closed"
    with pytest.raises(WebhookVerificationError):
        Webhook(hook["secret"]).verify(second.content, dict(second.headers))
    assert post.statuses() == ["delivered"]


def test_a_receiver_that_is_gone_is_switched_off(api, hook, post, sitting_of):
    post.reply = lambda _: httpx2.Response(410)
    for _ in range(2):
        sitting_of().finish()
        post.send()
    assert post.statuses() == ["failed"]
    assert api.get(f"/api/v1/webhooks/{hook['id']}").json()["active"] is False


def test_only_chosen_events_of_the_workspace_are_sent(api, api_of, hook, post, sitting):
    api.patch(f"/api/v1/webhooks/{hook['id']}", json={"events": ["job.finished"]}).raise_for_status()
    api_of("administrator", "Elsewhere").post("/api/v1/webhooks", json={"url": URL}).raise_for_status()
    sitting.finish()
    post.send()
    assert post.requests == []


def test_the_pages_show_the_secret_once_and_send_a_test(browser_of, api, post):
    admin = browser_of("administrator")
    refused = admin.submit("/webhooks", url="http://wiki.internal/", events="job.finished")
    assert (refused.status_code, "ASCERTAIN_ALLOWED_NETWORKS" in refused.text) == (422, True)
    [secret] = re.findall(r'whsec_[^"]+', admin.submit("/webhooks", url=URL, events="job.finished").text)
    [listed] = api.get("/api/v1/webhooks").json()["items"]
    here = f"/webhooks/{listed['id']}"
    admin.submit(f"{here}/test")
    post.reply = lambda _: httpx2.Response(500)
    assert [event["type"] for event in received(post, secret)] == ["webhook.test"]
    page = admin.submit(here, url=URL, events="session.closed").text
    assert "receiver.test answered 500" in page
    assert secret not in page + admin.get("/webhooks").text + str(listed)
    assert api.get(f"/api/v1{here}").json() == listed | {"events": ["session.closed"], "active": False}
    assert "There are none yet" in admin.submit(f"{here}/delete").text
    assert post.deliveries() == []


def test_webhooks_are_for_the_administrators_of_their_workspace(api_of, hook):
    assert api_of("examiner").post("/api/v1/webhooks", json={"url": URL}).status_code == 403
    assert api_of("administrator", "Elsewhere").post(f"/api/v1/webhooks/{hook['id']}/secret").status_code == 404
