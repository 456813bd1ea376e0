"""Finds the data in a result that is not JSON: Python's printed objects, XML, `name: value` lines and YAML.

Each reader gives what `parsing.parse` would, or None where the text is not wholly of its kind.
"""

import ast
import re
import warnings
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

from turnfold.memory.work.reading.parsing import MAX_DEPTH, Data, Number, spelled
from turnfold.memory.work.reading.vocabulary import ERROR_KEYS

_LONGEST = 50_000
_PRINTED = re.compile(r"\[?(?:\{'|[A-Z]\w{0,60}\(\w{1,60}=)|\[[(']|(\w{1,60}=)")
_BETWEEN_FIELDS = re.compile(r"""('(?:\\.|[^'\\])*+'?|"(?:\\.|[^"\\])*+"?)|(?<!,) (?=\w+=)""")
_NAME = r"[^\W\d][\w./-]{0,60}(?: [\w#()]{1,20}){0,3}"
_FIELD = re.compile(rf"(\s{{0,4}}(?:[-*•] )?)\*{{0,2}}({_NAME})\*{{0,2}}(?::\*{{0,2}} |：\*{{0,2}})\s*(\S.*)")
_YAML_OPENING = re.compile(rf"(?:---\r?\n)?(?:- )?{_NAME}:\s")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_CONSTANTS = {"true": True, "false": False, "null": None}


def printed_object(text: str) -> Data | None:
    """Frameworks pass on what a tool returned as `str` writes it: a dict, rows, a dataclass or a pydantic model."""
    if len(text) > _LONGEST or not (opening := _PRINTED.match(text)):
        return None
    if opening[1]:
        text = f"_({_BETWEEN_FIELDS.sub(lambda found: found[1] or ', ', text)})"
    try:
        with warnings.catch_warnings(action="ignore"):
            value = _from_python(ast.parse(text, mode="eval").body, 0)
    except (ValueError, SyntaxError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, dict | list) else None


def document(text: str) -> Data | None:
    if len(text) > _LONGEST:
        return None
    try:
        value = _xml(text) if text.startswith("<") else _fields(text) or _yaml(text)
    except ValueError:
        return None
    return value if isinstance(value, dict | list) else None


def _scalar(text: str) -> Any:
    return Number(text) if _NUMBER.fullmatch(text) else _CONSTANTS.get(text, text)


def _from_python(node: ast.expr | None, depth: int) -> Any:
    match node:
        case ast.Constant(str() | bool() | None as value):
            return value
        case ast.Constant(int() | float()) | ast.UnaryOp(ast.USub(), ast.Constant(int() | float())):
            return Number(ast.unparse(node))
        case _ if depth > MAX_DEPTH:
            pass
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return [_from_python(item, depth + 1) for item in items]
        case ast.Dict(keys, values):
            pairs = ((_from_python(key, depth + 1), value) for key, value in zip(keys, values, strict=True))
            return {spelled(key): _from_python(value, depth + 1) for key, value in pairs}
        case ast.Call(args=[], keywords=fields):
            return {field.arg or "": _from_python(field.value, depth + 1) for field in fields}
        case ast.Call(args=[only], keywords=[]):  # Decimal('1.10'), UUID('…')
            return _from_python(only, depth + 1)
        case ast.Call(func=ast.Attribute(attr="date" | "datetime"), args=parts):
            day, time = ([ast.unparse(part).zfill(2) for part in some] for some in (parts[:3], parts[3:6]))
            return f"{'-'.join(day)} {':'.join(time)}".strip()
    raise ValueError


def _xml(text: str) -> Any:
    # Only a document type can declare the entities that expand without bound.
    if "<!DOCTYPE" in text:
        return None
    try:
        root = fromstring(text)
    except (ParseError, LookupError):
        return None
    value = {_local(root.tag): _from_element(root, 0)}
    while len(value) == 1 and isinstance(inner := next(iter(value.values())), dict | list):
        if next(iter(value)).lower() in ERROR_KEYS:
            break
        if isinstance(inner, list):
            return inner
        value = inner
    return value


def _from_element(element: Element, depth: int) -> Any:
    if depth > MAX_DEPTH or any((child.tail or "").strip() for child in element):
        raise ValueError  # Prose with markup in it is no data.
    text, members = (element.text or "").strip(), dict[str, list[Any]]()
    if not element.attrib and not len(element):
        return _scalar(text)
    for name, value in [*[("", text)] * bool(text), *element.items()]:
        members.setdefault(_local(name), []).append(_scalar(value))
    for child in element:
        members.setdefault(_local(child.tag), []).append(_from_element(child, depth + 1))
    if len(members) == 1 < len(element):
        return next(iter(members.values()))
    return {name: values if len(values) > 1 else values[0] for name, values in members.items()}


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _fields(text: str) -> Any:
    """One field a line, perhaps under a title. Where the first name returns, another record begins."""
    first, *rest = [line.rstrip() for line in text.splitlines() if line.strip()] or [""]
    title = {} if _FIELD.fullmatch(first) else {"": first}
    records, indent = list[dict[str, Any]](), ""
    for line in rest if title else [first, *rest]:
        if not (field := _FIELD.fullmatch(line)) or (records and field[1] != indent):
            return None
        if not records or field[2] == next(iter(records[0])):
            records.append({})
        elif field[2] in records[-1]:
            return None
        records[-1][field[2]], indent = _scalar(field[3]), field[1]
    if not records or len(records[0]) < 2:
        return None
    return title | records[0] if len(records) == 1 else [*title.values(), *records]


def _yaml(text: str) -> Any:
    # In text that only looks like YAML, " #" starts no comment.
    if not _YAML_OPENING.match(text) or " #" in text or text.count("\n") < 2:
        return None
    import yaml

    # From events, since building the tree recurses in C, where deep nesting ends the process.
    open_nodes: list[list[Any]] = [[]]
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            if len(open_nodes) > MAX_DEPTH or getattr(event, "anchor", None) or getattr(event, "tag", None):
                return None
            if isinstance(event, yaml.ScalarEvent):
                open_nodes[-1].append(event.value if event.style else _scalar(event.value))
            elif isinstance(event, yaml.CollectionStartEvent):
                open_nodes.append([])
            elif isinstance(event, yaml.CollectionEndEvent):
                items = open_nodes.pop()
                open_nodes[-1].append(_mapping(items) if isinstance(event, yaml.MappingEndEvent) else items)
    except yaml.YAMLError:
        return None
    return open_nodes[0][0] if len(open_nodes[0]) == 1 else open_nodes[0]


def _mapping(items: list[Any]) -> dict[str, Any]:
    mapping = dict(zip(map(spelled, items[::2]), items[1::2], strict=True))
    if 2 * len(mapping) < len(items) or any(name.count(" ") > 3 or "[" in name for name in mapping):
        raise ValueError  # Sentences with colons in them are no data.
    return mapping
