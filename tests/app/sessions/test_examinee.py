import pytest

from tests import samples

CHOICES = [{"id": "distractor", "text": "seven"}, {"id": "thekey", "text": "eight"}, {"id": "other", "text": "ten"}]
NUMBER = {"type": "number", "text": r"Work out $\frac{9}{11} - \frac{2}{11}$.", "key": "7/11"}


def asking(question):
    return samples.skills(["hiddenskill"], [["hiddenskill"]] * 3, guess=0.1234, slip=0.0567, question=question)


@pytest.mark.parametrize(
    ("question", "sent", "outcome", "logged"),
    [
        (NUMBER, "14/22", 1, ["14/22"]),
        (NUMBER | {"simplest": True}, "14/22", 0, ["14/22"]),
        ({"type": "choice", "text": "4 + 4?", "choices": CHOICES, "key": "thekey"}, "1", 1, ["thekey"]),
        (
            {"type": "multiple", "text": "Even?", "choices": CHOICES, "key": ["thekey", "other"]},
            ["1", "2"],
            1,
            ["thekey", "other"],
        ),
        ({"type": "text", "text": "The top number?", "key": "numerator"}, " Numerator", 1, ["Numerator"]),
    ],
)
def test_answers_are_scored_on_the_server_and_no_page_gives_anything_away(
    sitting_of, stranger, question, sent, outcome, logged
):
    sitting = sitting_of(asking(question))
    pages = [stranger.get(sitting.link), stranger.post(sitting.link, data={"step": 0})]
    pages += [stranger.post(sitting.link, data={"step": step, "answer": sent}) for step in range(3)]
    assert [page.status_code for page in pages] == [200, 422, 200, 200, 200]
    assert "You have finished" in pages[-1].text
    for secret in ("7/11", "thekey", "numerator", "1234", "0567", "hiddenskill", "%", sitting.view["id"]):
        assert not any(secret in page.text for page in pages)
    view = sitting.fetch()
    assert (view["status"], view["responses"][0]["outcome"], view["responses"][0]["answer"]) == (
        "closed",
        outcome,
        logged,
    )


def test_i_dont_know_scores_nothing_and_is_logged_as_what_it_was(sitting_of, stranger):
    sitting = sitting_of(asking(NUMBER))
    stranger.post(sitting.link, data={"step": 0, "answer": "7/11", "dont_know": "true"})
    [response] = sitting.fetch()["responses"]
    assert (response["outcome"], response["dont_know"]) == (0, True)


def test_an_unreadable_answer_is_kept_for_another_try(sitting_of, stranger):
    sitting = sitting_of(asking(NUMBER))
    page = stranger.post(sitting.link, data={"step": 0, "answer": "<b>seven"})
    assert 'value="&lt;b&gt;seven"' in page.text
    assert sitting.fetch()["step"] == 0


@pytest.mark.parametrize("step", [0, -1, 9])
def test_a_second_post_of_a_page_records_nothing_and_shows_the_current_question(sitting_of, stranger, step):
    sitting = sitting_of(asking(NUMBER))
    stranger.post(sitting.link, data={"step": 0, "answer": "7/11"})
    assert "Question 2" in stranger.post(sitting.link, data={"step": step, "answer": "1"}).text
    assert sitting.fetch()["step"] == 1


def test_a_correction_meanwhile_does_not_lose_the_answer(sitting_of, stranger):
    sitting = sitting_of(asking(NUMBER), strategy={"select": "information"})
    sitting.post("responses", item="q0", outcome=0)
    sitting.post("corrections", response=0, outcome=None)
    stranger.post(sitting.link, data={"step": 1, "answer": "7/11"})
    assert [response["outcome"] for response in sitting.fetch()["responses"]] == [None, 1]


def test_an_item_with_no_question_waits_for_the_examiner(sitting, stranger):
    assert "Your examiner will give you" in stranger.post(sitting.link, data={"step": 0, "dont_know": "true"}).text
    assert sitting.fetch()["step"] == 0


def test_a_wrong_link_leads_nowhere(sitting, stranger):
    assert stranger.get(sitting.link[:-1]).status_code == 404


def test_a_replaced_link_stops_working(sitting, stranger):
    fresh = sitting.post("link").json()["link"]
    assert (stranger.get(sitting.link).status_code, stranger.get(fresh).status_code) == (404, 200)


def test_padding_is_not_logged_and_any_script_makes_a_name(sitting_of, stranger):
    sitting = sitting_of(asking(NUMBER), subject="山田\u3000太郎")
    stranger.post(sitting.link, data={"step": 0, "answer": ["1" + " " * 9999, " " * 9999]})
    assert sitting.fetch()["responses"][0]["answer"] == ["1"]
