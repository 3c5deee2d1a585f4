"""The OpenAPI document is complete, and true of generated requests. `ASCERTAIN_TEST_EXAMPLES` makes more of them."""

import os

import hypothesis
import pytest
import requests
import schemathesis
from jsonschema_rs import validator_for
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from app.web.examples import REPLIES, REQUESTS

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
EXAMPLES = int(os.environ.get("ASCERTAIN_TEST_EXAMPLES", 5))


@pytest.fixture
def database_url(request, database_url):
    if not database_url.startswith("sqlite") and "ASCERTAIN_TEST_EXAMPLES" not in os.environ:
        pytest.skip("runs on PostgreSQL only if ASCERTAIN_TEST_EXAMPLES is set")
    return database_url


def operations_of(document):
    return [operation for methods in document["paths"].values() for operation in methods.values()]


def test_every_operation_is_described_and_every_json_body_has_a_valid_example(app):
    document = app.openapi()
    operations = operations_of(document)
    assert [one["operationId"] for one in operations if not one.get("description")] == []
    assert len({one["operationId"] for one in operations}) == len(operations)
    assert {*REQUESTS, *REPLIES} <= {one["operationId"] for one in operations}
    for operation in operations:
        asked = operation.get("requestBody", {}).get("content", {}).get("application/json")
        answered = min(operation["responses"].items())[1].get("content", {}).get("application/json", {})
        assert asked is None or "example" in asked, operation["operationId"]
        for media in (asked or {}, answered):
            if "example" in media:
                validator_for(media["schema"] | {"components": document["components"]}).validate(media["example"])


def test_generated_requests_meet_no_server_error_and_no_mismatch(app, world):
    schema = schemathesis.openapi.from_dict(app.openapi())
    operations = [found.ok() for found in schema.get_all_operations()]
    ends = {"delete": 3, "patch": 2, "get": 0}
    order = lambda one: (ends.get(one.method, 1), "publish" in one.path or "close" in one.path, -len(one.path))  # noqa: E731
    failures, succeeded = {}, set()
    for operation in sorted(operations, key=order):
        try:
            probe(world, operation, succeeded)
        except (Exception, BaseExceptionGroup) as error:
            failures[operation.label] = (
                f"{error!r} {getattr(error, 'exceptions', '')} {getattr(error, '__notes__', '')}"[:1500]
            )
    assert not failures, "\n\n".join(f"{label}: {failure}" for label, failure in failures.items())
    assert len(succeeded) >= 0.75 * len(operations), sorted({one.label for one in operations} - succeeded)


def probe(world, operation, succeeded):
    real = world.ids_for(operation.path)
    named = {"instrument": world.ids["instrument_id"], "group": world.ids["group_id"]}

    def send(case, *, with_real_ids):
        if with_real_ids:
            case.path_parameters = (case.path_parameters or {}) | real
            if isinstance(case.body, dict):
                case.body |= {name: value for name, value in named.items() if name in case.body}
        reply = sent(world.api, case)
        if reply is not None:
            if reply.is_success:
                succeeded.add(operation.label)
            case.validate_response(reply, checks=CHECKS)

    example = REQUESTS.get(operation.definition.raw["operationId"])
    if example and operation.path.count("{") == len(real):
        send(
            operation.Case(path_parameters=real, body=dict(example), media_type="application/json"), with_real_ids=True
        )

    @hypothesis.settings(max_examples=EXAMPLES, phases=["generate"], suppress_health_check=list(hypothesis.HealthCheck))
    @hypothesis.given(operation.as_strategy(), hypothesis.strategies.integers(0, 7))
    def run(case, chance):
        send(case, with_real_ids=chance < 7)

    run()


def sent(api, case):
    """Through our own test client, as schemathesis's would start the lifespan."""
    request = requests.Request(**case.as_transport_kwargs(base_url=str(api.base_url))).prepare()
    headers = {name: value.encode("latin-1") for name, value in request.headers.items() if name != "Authorization"}
    return api.request(request.method, request.url, content=request.body, headers=headers)
