import pytest

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)
TWO = [{"id": "a", "text": "One"}, {"id": "c", "text": "Two"}]


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ({"type": "choice", "choices": ["One", "", "Two"], "right": "3"}, {"choices": TWO, "key": "c"}),
        ({"type": "multiple", "choices": ["One", "", "Two"], "right": ["1", "3"]}, {"choices": TWO, "key": ["a", "c"]}),
        ({"type": "number", "answer": "3/4", "simplest": "true"}, {"key": "3/4", "simplest": True}),
        ({"type": "text", "accepted": "four\r\n\r\nvier"}, {"key": ["four", "vier"]}),
    ],
)
def test_each_type_is_previewed_added_and_shown_again(desk, typed, stored):
    previewed = desk.open("/items/edit").save(typed, text="What is $x^2$?", needs=["b"], then="preview")
    assert "<math" in previewed.text
    assert desk.draft["revision"] == 1
    previewed.save()
    question = {"type": typed["type"], "text": "What is $x^2$?"} | stored
    assert desk.entry("items", "q4") == {"id": "q4", "skills": ["b"], "question": question}
    desk.open("/items/edit", id="q4").save()
    assert desk.draft["revision"] == 2


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"text": ""}, "Write the question"),
        ({"choices": ["One"], "right": "1"}, "at least two choices"),
        ({"choices": ["One", "Two"], "right": ["1", "2"]}, "exactly one choice"),
        ({"type": "number", "answer": "many"}, 'id="answer-error"'),
        ({"type": "text"}, "at least one answer"),
        ({"type": "", "id": "q0"}, "is taken"),
    ],
)
def test_a_faulty_question_is_refused(desk, typed, cause):
    refused = desk.open("/items/edit").save({"text": "Why?", "needs": ["c"]} | typed)
    assert (refused.status, refused.fields["needs"]) == (422, ["c"])
    assert cause in refused.text


def test_a_picture_needs_a_description_and_goes_with_its_line(desk):
    form = desk.open("/items/edit", id="q0")
    refused = form.save(type="number", text="How many?", answer="3", files={"upload": ("three.png", PNG)})
    assert "Describe the picture" in refused.text
    previewed = refused.save(alt="Dots [red]", then="preview")
    assert 'alt="Dots [red]"' in previewed.text
    previewed.save()
    assert list(desk.entry("items", "q0")["question"]["images"]) == ["picture-1"]
    desk.open("/items/edit", id="q0").save(text="How many?")
    assert "images" not in desk.entry("items", "q0")["question"]


def test_a_file_that_is_no_picture_is_refused(desk):
    form = desk.open("/items/edit", id="q0")
    refused = form.save(type="number", text="How many?", alt="Dots", files={"upload": ("dots.png", b"<svg/>")})
    assert "not a PNG" in refused.text
    assert refused.fields["text"] == ["How many?"]
