"""The HTTP client, for a handler to ask for in its signature."""

from typing import Annotated

from fastapi import Depends, Request

from app.outbox.outgoing import Outgoing


async def _outgoing(request: Request) -> Outgoing:
    outgoing: Outgoing = request.app.state.courier.outgoing
    return outgoing


Calls = Annotated[Outgoing, Depends(_outgoing)]
