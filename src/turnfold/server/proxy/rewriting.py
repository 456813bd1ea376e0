"""Turns a caller's request body into the one that the provider gets. Runs in a worker thread."""

from dataclasses import dataclass
from typing import Any, Literal

from turnfold.errors import InputError, TurnfoldError
from turnfold.messages import Raw
from turnfold.privacy.replies import Replies
from turnfold.records import Report
from turnfold.server.front.bodies import encode
from turnfold.server.front.resent import parse_resent
from turnfold.server.proxy.cache_marks import with_cache_marks
from turnfold.server.proxy.endpoints import Endpoint
from turnfold.sessions.callers import Caller, Identity
from turnfold.sessions.gateway import Gateway
from turnfold.sessions.views import STORE_DOWN

Outcome = Literal["compressed", "fits", "not-compressed", "shadow"]


@dataclass(frozen=True, slots=True)
class Outgoing:
    body: bytes
    outcome: Outcome
    report: Report | None = None
    reason: str = ""
    replies: Replies | None = None
    """Set when the reply may hold masks."""

    def summary(self) -> dict[str, Any]:
        """For the reply's headers and the log."""
        fields: dict[str, Any] = {"status": self.outcome}
        if self.reason:
            fields["reason"] = self.reason
        if report := self.report:
            fields |= {"tokens-before": report.tokens_before, "tokens-after": report.tokens_after}
            fields |= {"step-down": report.step_down} if report.step_down else {}
        return fields


def rewrite(gateway: Gateway, endpoint: Endpoint, sent: bytes, caller: Caller, identity: Identity) -> Outgoing:
    body = parse_resent(sent, endpoint.history_key, caller.tag)
    history, system = endpoint.history(body), endpoint.system(body)
    session, user = caller.names(*identity)
    request = {"session": session, "user": user, "scope": caller.tag, "system": system, "format": endpoint.format}
    if endpoint.compresses and not endpoint.provider_holds_history(body):
        call = gateway.prepare(history, tools=_tools(body), **request)
        report, masker = call.view.report, call.masker
        edited = endpoint.rewritten(body, call.view, call.system)
        if endpoint.format == "anthropic":
            edited = with_cache_marks(edited, has_memory=bool(report.memory))
        outcome: Outcome = "compressed" if report.folded or report.excerpted else "fits"
        reason = "store-down" if STORE_DOWN in report.step_down_reason else ""
    else:
        messages, system, masker = gateway.mask(history, **request)
        edited, report = endpoint.rewritten(body, messages, system), None
        outcome, reason = "not-compressed", "provider-held-history" if endpoint.compresses else "route"
    if gateway.policy.mask and isinstance(prediction := body.get("prediction"), dict) and "content" in prediction:
        edited["prediction"] = prediction | {"content": masker.mask_system(prediction["content"])}
    replies = endpoint.replies(masker) if masker.values else None
    return Outgoing(_encoded(edited), outcome, report, reason, replies)


def shadow(gateway: Gateway, endpoint: Endpoint, sent: bytes, caller: Caller, identity: Identity) -> Outgoing:
    """The request as it came, whatever is wrong with it, and what compression would have made of it."""
    try:
        outgoing = rewrite(gateway, endpoint, sent, caller, identity)
    except TurnfoldError:
        return Outgoing(sent, "shadow", reason="would-be-refused")
    return Outgoing(sent, "shadow", outgoing.report, outgoing.reason)


def _tools(body: Raw) -> Any:
    """`functions` is the older name."""
    return body.get("tools") or body.get("functions")


def _encoded(body: Raw) -> bytes:
    try:
        return encode(body)
    except (ValueError, RecursionError):
        raise InputError("the body holds a number too large for JSON, or is nested too deeply") from None
