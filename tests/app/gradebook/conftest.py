"""A class that is linked to a course of the test platform, which runs in this process."""

import httpx2
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select

from app.groups.tables import Subject
from app.lms.tables import Activity, Course, Registration
from tests.app.outbox.conftest import class_of, post  # noqa: F401
from tests.platform.moodle import Platform


@pytest.fixture
def platform(stranger, post):  # noqa: F811
    platform = Platform("https://lms.test")
    platform.client, inside = stranger, TestClient(platform.app)
    platform.install(str(stranger.base_url))

    def forward(request):
        reply = inside.request(request.method, request.url, headers=request.headers, content=request.content)
        return httpx2.Response(reply.status_code, headers=reply.headers, content=reply.content)

    post.reply = forward
    return platform


@pytest.fixture
def linked(platform, class_of, transaction):  # noqa: F811
    """Makes a `Class` of the platform's students 11 to 13. `column` is its line item, if it is to have one."""

    def make(grading="completion", column=True, document=None, **terms):
        group, course, services = class_of(3, document, **terms), platform.course, platform.services
        link = course.add_activity("Quiz", "", {}, {"scoreMaximum": 20} if column else None)
        group.column = link.line_item
        with transaction() as db:
            for number, subject in enumerate(db.scalars(select(Subject).order_by(Subject.id)), 11):
                subject.external_id = str(number)
            urls = {"auth_url": platform.auth_url, "token_url": platform.token_url, "jwks_url": platform.keys_url}
            ids = {"issuer": platform.url, "client_id": platform.client_id, "audience": platform.audience}
            own = Registration(workspace_id=group.group.workspace_id, name="Moodle", deployments=["7"], **urls, **ids)
            db.add(own)
            db.flush()
            place = {"registration_id": own.id, "deployment_id": "7", "context_id": course.id}
            db.add(Course(group_id=group.group.id, roster_url=services.members_url(course), **place))
            db.flush()
            activity = Activity(assignment_id=group.id, group_id=group.group.id, link_id=link.id, grading=grading)
            activity.line_item_url = services.line_item_url(course, link.line_item) if column else None
            activity.line_items_url = services.line_items_url(course)
            db.add(activity)
        return group

    return make
