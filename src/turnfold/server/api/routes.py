"""The REST API. Its handlers are plain functions, so each runs in a worker thread."""

from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request
from starlette.responses import Response

import turnfold
from turnfold.records import Passage
from turnfold.server.api import schemas
from turnfold.server.front.access import caller_of
from turnfold.server.front.bodies import Json
from turnfold.server.inspector.inspection import Inspection, inspect
from turnfold.server.services import Services
from turnfold.sessions import Session, SessionFact
from turnfold.sessions.callers import Caller

_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": schemas.ErrorReply, "description": "The request was refused; the message says why."},
    503: {"model": schemas.ErrorReply, "description": "The store is not available."},
}

router = APIRouter(prefix="/api", responses=_ERRORS, generate_unique_id_function=lambda route: route.name)


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


Server = Annotated[Services, Depends(_services)]


async def _caller(request: Request, server: Server) -> Caller:
    return caller_of(request.headers, server.settings)


Sender = Annotated[Caller, Depends(_caller)]
User = Annotated[str | None, Query(description="The session's user, if it has one.")]


async def _session(session: Annotated[str, Path()], server: Server, caller: Sender, user: User = None) -> Session:
    id, user = caller.names(session, user)
    return server.memory.session(id or "", user)


Named = Annotated[Session, Depends(_session)]


def _existing(session: Named) -> Session:
    if not session.exists():
        raise HTTPException(404, "there is no such session for this user and credential")
    return session


Existing = Annotated[Session, Depends(_existing)]


def _view_reply(server: Services, view: turnfold.View, system: Any) -> Response:
    server.metrics.count_view(view.report)
    return Json({"messages": view, "system": system, "report": schemas.Report.of(view.report).model_dump()})


@router.post("/compress", response_model=schemas.ViewReply)
def compress(body: schemas.CompressRequest, server: Server) -> Response:
    """Fit a history into a budget. Nothing is stored or masked."""
    view = turnfold.compress(body.messages, **body.options(server.settings.budget), policy=server.memory.policy)
    return _view_reply(server, view, body.system)


@router.get("/sessions")
def list_sessions(
    server: Server,
    caller: Sender,
    user: Annotated[str | None, Query(description="Only this user's.")] = None,
    containing: Annotated[str, Query(description="Only those with this text in their id or user.")] = "",
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 200,
) -> list[schemas.SessionSummary]:
    """Sessions, last updated first."""
    stored = server.memory.sessions(caller.names(None, user)[1])
    summaries = (
        schemas.SessionSummary(session=names[0], user=names[1], updated=each.updated)
        for each in stored
        if (names := caller.own_names(each.id, each.user))
        and any(containing.casefold() in name.casefold() for name in names if name)
    )
    return list(islice(summaries, offset, offset + limit))


@router.post("/sessions/{session:path}/messages", status_code=204)
def add_messages(body: schemas.MessageList, session: Named) -> None:
    """Append messages, all or none. They are durable once this returns."""
    session.add(body.messages)


@router.get("/sessions/{session:path}/messages", response_model=schemas.MessageList)
def get_messages(session: Existing) -> Response:
    """The log, exactly as it was added."""
    return Json({"messages": session.messages()})


@router.post("/sessions/{session:path}/context", response_model=schemas.ViewReply)
def get_context(body: schemas.ContextRequest, session: Named, server: Server) -> Response:
    """The masked view of what has been added."""
    view = session.context(**body.options(server.settings.budget))
    return _view_reply(server, view, view.system)


@router.post("/sessions/{session:path}/compress", response_model=schemas.ViewReply)
def compress_in_session(body: schemas.CompressRequest, session: Named, server: Server) -> Response:
    """Store what is new in a whole history, and give its masked view. It answers even with the store down."""
    view = session.compress(body.messages, **body.options(server.settings.budget))
    return _view_reply(server, view, view.system)


@router.post("/sessions/{session:path}/reveal", response_model=schemas.Text)
def reveal(body: schemas.Text, session: Named) -> Response:
    """Put real values in place of this user's masks."""
    return Json({"text": session.reveal(body.text)})


@router.get("/sessions/{session:path}/facts")
def get_facts(
    session: Existing,
    as_of: Annotated[int | None, Query(ge=0, description="The state at the end of this turn.")] = None,
    replaced: Annotated[bool, Query(description="Add the values that have been corrected.")] = False,
) -> list[SessionFact]:
    """What is true now, oldest first and masked."""
    return session.facts(as_of=as_of, replaced=replaced)


@router.post("/sessions/{session:path}/recall")
def recall(body: schemas.RecallRequest, session: Named) -> list[Passage]:
    """Masked passages from this session and its user's others, best first."""
    return session.recall(body.query, body.limit)


@router.get("/sessions/{session:path}/inspection")
def get_inspection(session: Existing) -> Inspection:
    """All that the inspector shows of a session."""
    return inspect(session)


@router.post("/sessions/{session:path}/forget")
def erase_fact(body: schemas.FactErasure, session: Existing, server: Server) -> schemas.Erased:
    """Erase a fact from this session and its user's others."""
    if session.user:
        return schemas.Erased(erased=server.memory.forget(user=session.user, fact=body.fact))
    return schemas.Erased(erased=session.forget(body.fact))


@router.delete("/sessions/{session:path}")
def erase_session(session: Existing) -> schemas.Erased:
    """Erase a session."""
    return schemas.Erased(erased=session.forget())


@router.delete("/users/{user:path}")
def erase_user(user: str, server: Server, caller: Sender) -> schemas.Erased:
    """Erase all of a user's sessions: within the request's credential, or with none, within every one."""
    return schemas.Erased(erased=server.memory.forget(user=user and user + caller.tag))
