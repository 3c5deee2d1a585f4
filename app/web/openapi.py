"""What the OpenAPI document says of every operation: its summary, examples, errors and media types."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI

from app.web.downloads import CsvResponse, WorkbookResponse
from app.web.examples import REPLIES, REQUESTS
from app.web.problems import MEDIA_TYPE, Problem

Json = dict[str, Any]

_ERRORS = {
    400: ("The body cannot be parsed.", "The body is not JSON: Expecting value at character 0."),
    401: ("The key is missing, unknown or revoked.", "This API key is unknown or has been revoked."),
    403: ("The key's role or scope does not allow this.", "Only examiners and administrators can do this."),
    404: ("There is no such thing, or none that this key may know of.", "There is no such instrument."),
    409: ("The state of affairs does not allow this, or has changed.", "The session is closed."),
    413: ("The body is too large.", "The request is larger than 20 MB."),
    415: ("The body is not marked as JSON.", "Send the body with Content-Type: application/json."),
    422: ("The input is wrong. Nothing was changed.", "Item q1 already has a response, and is not repeatable."),
    429: ("Too many jobs are waiting.", "Wait for a job to end, or cancel one."),
    503: ("The database is not available. Try again.", "The database is not available. Try again in a moment."),
}
_CSV = {CsvResponse.media_type: {"schema": {"type": "string"}}}
_WORKBOOK = {WorkbookResponse.media_type: {"schema": {"type": "string", "format": "binary"}}}
_FILES = {".csv": _CSV, ".xlsx": _WORKBOOK, ".{kind}": _CSV | _WORKBOOK}
_REPLAYED = {"description": "`true` on the stored reply to an earlier request.", "schema": {"type": "string"}}


def describe(app: FastAPI) -> None:
    generated = app.openapi

    def openapi() -> Json:
        app.openapi_schema = app.openapi_schema or _completed(generated())
        return app.openapi_schema

    app.openapi = openapi  # type: ignore[method-assign]


def _completed(document: Json) -> Json:
    schemas = document["components"]["schemas"]
    schemas["Problem"] = Problem.model_json_schema()
    for unused in ("HTTPValidationError", "ValidationError"):
        schemas.pop(unused, None)
    document["components"]["responses"] = {str(status): _problem(status) for status in _ERRORS}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            _complete(path, method, operation)
    return document


def _complete(path: str, method: str, operation: Json) -> None:
    name, responses = operation["operationId"], operation["responses"]
    operation["summary"] = name.replace("_", " ").capitalize()
    status, success = min(responses.items())
    success["description"] = HTTPStatus(int(status)).phrase
    for ending, content in _FILES.items():
        if path.endswith(ending):
            success["content"] = content
    if name in REQUESTS:
        operation["requestBody"]["content"]["application/json"]["example"] = REQUESTS[name]
    if name in REPLIES:
        success["content"]["application/json"]["example"] = REPLIES[name]
    if method == "post":
        success["headers"] = {"Idempotent-Replayed": _REPLAYED}
    for error in _errors_of(path, operation):
        responses[str(error)] = {"$ref": f"#/components/responses/{error}"}
    operation["responses"] = dict(sorted(responses.items()))


def _errors_of(path: str, operation: Json) -> set[int]:
    body = operation.get("requestBody", {}).get("content", {})
    causes = [
        ({503}, True),
        ({401, 403}, "security" in operation),
        ({422}, "parameters" in operation),
        ({404, 409}, "{" in path),
        ({400, 404, 409, 413, 422}, bool(body)),
        ({429}, "202" in operation["responses"] or path.endswith("/scoring")),
        ({415}, "application/json" in body),
    ]
    return {status for statuses, applies in causes if applies for status in statuses}


def _problem(status: int) -> Json:
    meaning, detail = _ERRORS[status]
    example = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail).model_dump()
    content = {"schema": {"$ref": "#/components/schemas/Problem"}, "example": example}
    return {"description": meaning, "content": {MEDIA_TYPE: content}}
