"""JSON as it travels, and errors in the shape that each caller's SDK expects."""

import json
from collections.abc import Mapping
from typing import Any, NoReturn

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from turnfold.errors import BudgetError, InputError, StoreError, TurnfoldError
from turnfold.formats.decode import MAX_DEPTH

_ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
}
_ERROR_CODES = {429: "rate_limit_exceeded"}


def parse_object(body: bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(body, parse_constant=refuse_constant)
    except RecursionError:
        raise InputError(f"the body is nested more than {MAX_DEPTH} levels deep") from None
    except ValueError as error:
        raise InputError(f"the body is not valid JSON: {error}") from None
    if not isinstance(parsed, dict):
        raise InputError("the body must be a JSON object")
    return parsed


def encode(data: Any) -> bytes:
    """Half of a surrogate pair, which a cut-off emoji leaves behind, goes out as the escape that it came in as."""
    return json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode(
        errors="backslashreplace"
    )


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return encode(content)


def error_response(request: Request, error: HTTPException | TurnfoldError) -> Response:
    headers: Mapping[str, str] | None = None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, StoreError):
        # Its text may name the store's address, which is for the log alone.
        status, message = 503, "the store is not available"
    else:
        status, message = 400, str(error)
    kind = _ERROR_TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
    fields = {"type": kind, "message": f"turnfold: {message}"}
    if request.scope["path"].startswith("/v1/messages") or "anthropic-version" in request.headers:
        return Json({"type": "error", "error": fields}, status, headers)
    code = "context_length_exceeded" if isinstance(error, BudgetError) else _ERROR_CODES.get(status)
    return Json({"error": fields | {"param": None, "code": code}}, status, headers)


def refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")
