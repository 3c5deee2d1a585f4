"""The addresses that a platform is given."""

from typing import Any

from fastapi import APIRouter

from app.lms import signing
from app.web.context import Transaction

router = APIRouter(include_in_schema=False)


@router.get("/lti/jwks")
def jwks(db: Transaction) -> dict[str, Any]:
    return signing.jwks(db)
