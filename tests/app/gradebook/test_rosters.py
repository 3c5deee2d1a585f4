import httpx2
import pytest

from app.assignments import seating


@pytest.fixture
def group(linked):
    return linked()


@pytest.fixture
def seated(group, post, transaction):
    """Reads the roster, and gives the names of those who then have a seat."""

    def read():
        group.api.post(f"/api/v1{group.page}/grades/roster").raise_for_status()
        post.send()
        with transaction() as db:
            return {one.external_id: one.name for one in seating.everyone(db, group.assignment)}

    return read


def test_every_page_is_read_and_only_learners_are_seated(platform, seated):
    course = platform.course
    course.enrol("14", "Student &amp; 4", "http://purl.imsglobal.org/vocab/lis/v2/membership#Learner")
    course.enrol("15", "An observer", "Mentor")
    course.people["12"].status = "Inactive"
    del course.people["13"]
    assert seated() == {"11": "Student 1", "14": "Student & 4"}
    course.people["12"].status = "Active"
    assert [*seated()] == ["11", "12", "14"]


def test_a_failed_page_removes_nobody(platform, seated, group):
    platform.services.failing_from = 2
    assert [*seated()] == ["11", "12", "13"]
    assert "answered 500" in group.teacher.get(f"{group.page}/grades").text


@pytest.mark.parametrize(
    ("body", "link", "note"),
    [
        ({"members": []}, "", "listed nobody"),
        ({"error": "busy"}, "", "not a roster"),
        ({"members": []}, '<?page=2>; rel="next"', "do not end"),
        ({"members": []}, '<https://other.test/2>; rel="next"', "elsewhere"),
    ],
)
def test_a_strange_roster_changes_nothing(post, seated, body, link, note):
    usual, strange = post.reply, lambda _: httpx2.Response(200, json=body, headers={"Link": link})
    post.reply = lambda request: (usual if request.method == "POST" else strange)(request)
    assert len(seated()) == 3
    assert note in post.deliveries()[0].note
    assert {request.headers["host"] for request in post.requests} == {"lms.test"}
