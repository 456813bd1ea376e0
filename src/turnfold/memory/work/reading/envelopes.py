"""Reads the envelope around an API's data, as in `{"code": 0, "msg": "ok", "data": X}`: what it says, and X."""

import re
from typing import Any

from turnfold.memory.work.reading import vocabulary as known
from turnfold.memory.work.reading.calls import Request
from turnfold.memory.work.reading.parsing import Data, embedded, spelled

_PREFIX = re.compile(r"^(?:ret|result|resp|response|return|rsp|biz|http|is)(?=code|msg|message|status|success|error)")
_GOOD_CODE = re.compile(r"0+|20\d0*|10000")
_HTTP_FAILURE = re.compile(r"[45]\d\d")
_CALL_KEYS = (*known.TRACE_KEYS, "requestid", "timestamp")
_NOTHING: tuple[Any, ...] = (None, False, "0", "", "none", "None", [], {})


def refusal(data: dict[str, Any], request: Request) -> str | None:
    """Why the call failed, if the data says that it did. A look at a failed job is not a failed look."""
    fields = {_plain(key): value for key, value in data.items()}
    error, message, code = (_first(fields, keys) for keys in (known.ERROR_KEYS, known.MESSAGE_KEYS, known.CODE_KEYS))
    flags = [fields.get(key) for key in known.SUCCESS_KEYS]
    statuses = [str(value).lower() for key, value in data.items() if known.role_of(key) == "status"]
    if request.looks and not all(map(_is_frame, data)):
        statuses = []  # They are those of the thing that was looked at.
    is_entity = not request.changes and _is_entity(data)
    is_refused = False in flags or fields.get("error") is True
    is_refused |= any(_HTTP_FAILURE.fullmatch(str(fields.get(key))) for key in ("status", "statuscode"))
    # Any code but a plain number may be the data itself, such as a coupon's, unless the data is said to be missing.
    is_bad_code = not _is_good(code) and code not in (None, "1") and (_is_number(code) or _lacks_data(fields))
    is_hinted = (
        (error is not None and not _is_good(error))
        or any(status in known.BAD_STATUS for status in (*statuses, str(code).lower()))
        or (is_bad_code and message is not None and not _is_good(message))
    )
    if not is_refused and (is_entity or not is_hinted or True in flags):
        return None
    return ": ".join(list(dict.fromkeys(_scalars([error, message or fields.get("content")])))[:4])


def payload(data: Data) -> Data:
    """The data, less the fields that only say that all went well or that trace the call."""
    if isinstance(data, list) or _is_entity(data):
        return data
    is_envelope = any(_plain(key) in known.DATA_KEYS + known.SUCCESS_KEYS or is_verdict(key) for key in data)
    rest = {key: value for key, value in data.items() if not (is_envelope and _says_nothing(_plain(key), value))}
    only = embedded(next(iter(rest.values()))) if len(rest) == 1 < len(data) else None
    return only if isinstance(only, dict | list) and only else rest


def is_verdict(key: str) -> bool:
    """Whether a field of this name says how the call went."""
    return _plain(key) in known.MESSAGE_KEYS + known.CODE_KEYS or known.role_of(key) == "status"


def _is_frame(key: str) -> bool:
    return is_verdict(key) or _plain(key) in known.DATA_KEYS + known.ERROR_KEYS + known.SUCCESS_KEYS + _CALL_KEYS


def _plain(key: str) -> str:
    return _PREFIX.sub("", known.field_name(key))


def _first(fields: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((fields[key] for key in keys if fields.get(key) not in _NOTHING), None)


def _is_entity(data: dict[str, Any]) -> bool:
    """Beside data or an error, a request's id is that of the call itself."""
    ids = {_plain(key) for key in data if known.role_of(key) == "id"}.difference(known.TRACE_KEYS)
    is_envelope = any(_plain(key) in known.DATA_KEYS + known.ERROR_KEYS + known.CODE_KEYS for key in data)
    return bool(ids - {"requestid"} if is_envelope else ids)


def _is_number(code: Any) -> bool:
    return str(code).lstrip("-").isdigit()


def _lacks_data(fields: dict[str, Any]) -> bool:
    return any(key in fields and not fields[key] for key in known.DATA_KEYS)


def _is_good(value: Any) -> bool:
    return isinstance(value, str) and bool(_GOOD_CODE.fullmatch(value) or known.PLAIN_SUCCESS.fullmatch(value))


def _says_nothing(key: str, value: Any) -> bool:
    if key in known.SUCCESS_KEYS or key in known.ERROR_KEYS:
        return value is True or value in _NOTHING or _is_good(value)
    if is_verdict(key):
        return not value or _is_good(value)
    return key in _CALL_KEYS or (key in known.DATA_KEYS and value is None)


def _scalars(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for member in value[:4] for text in _scalars(member)]
    return [spelled(value)] if isinstance(value, str) and value else []
