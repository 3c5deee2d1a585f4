"""The OpenAPI document is complete, and true of generated requests. `ASCERTAIN_TEST_EXAMPLES` makes more of them."""

import os
import traceback
from contextlib import suppress

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis.errors import Unsatisfiable
from hypothesis.strategies import integers
from jsonschema_rs import validator_for
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.core.control import SkipTest
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from app.cli.work import work
from app.jobs import attempts
from app.web.examples import REPLIES, REQUESTS

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
EXAMPLES = int(os.environ.get("ASCERTAIN_TEST_EXAMPLES", 5))

DATABASES = ["sqlite", "postgresql"] if "ASCERTAIN_TEST_EXAMPLES" in os.environ else ["sqlite"]
pytestmark = pytest.mark.parametrize("database_url", DATABASES, indirect=True)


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


def test_generated_requests_meet_no_server_error_and_no_mismatch(app, world, transaction):
    for path, job in world.jobs.items():
        with transaction() as db:
            attempt = attempts.claim(db)
        work(app.state.database, attempt)
        assert world.get(f"/{path}/{job}")["status"] == "finished"
    operations = [found.ok() for found in schemathesis.openapi.from_dict(app.openapi()).get_all_operations()]
    failures, succeeded = [], set()
    for operation in sorted(operations, key=destructive_last):
        try:
            probe(world, operation, succeeded)
        except (Exception, BaseExceptionGroup) as error:
            failures.append(f"{operation.label}: {''.join(traceback.format_exception(error, limit=-3))[-2500:]}")
    assert not failures, "\n\n".join(failures)
    assert len(succeeded) >= 0.8 * len(operations), sorted({one.label for one in operations} - succeeded)


def destructive_last(operation):
    ending = operation.path.endswith(("/publish", "/close"))
    return {"get": 0, "patch": 2, "delete": 3}.get(operation.method, 1), ending, -len(operation.path)


def probe(world, operation, succeeded):
    """The example, then requests that fit the schema, then some that do not. Most get real ids."""
    real = world.ids_for(operation.path)
    named = {"instrument": world.ids["instrument_id"], "group": world.ids["group_id"]}
    assert len(real) == operation.path.count("{"), "The world has nothing for this path to name."

    def send(case, with_real_ids=True):
        if with_real_ids:
            case.path_parameters = dict(real)
            if isinstance(case.body, dict):
                case.body |= {name: value for name, value in named.items() if name in case.body}
        reply = sent(world.api, case)
        if reply.is_success:
            succeeded.add(operation.label)
        case.validate_response(reply, checks=CHECKS)

    if example := REQUESTS.get(operation.definition.raw["operationId"]):
        send(operation.Case(path_parameters=real, body=dict(example), media_type="application/json"))
    for mode, count in (GenerationMode.POSITIVE, EXAMPLES), (GenerationMode.NEGATIVE, EXAMPLES // 2):

        @settings(max_examples=count, phases=["generate"], suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(generation_mode=mode), integers(0, 7))
        def run(case, chance):
            send(case, chance < 7)

        with suppress(Unsatisfiable, SkipTest):  # Some operations take nothing that could be wrong.
            run()


def sent(api, case):
    """Through our own test client, as schemathesis's would start the lifespan."""
    request = requests.Request(**case.as_transport_kwargs(base_url=str(api.base_url))).prepare()
    headers = {name: value.encode("latin-1") for name, value in request.headers.items() if name != "Authorization"}
    return api.request(request.method, request.url, content=request.body, headers=headers)
