"""turnfold's own blocks in a view: how they open and close, and how quoted text is kept from imitating them."""

import re

from turnfold.languages import LABELS, Language

_HEADINGS = ("pinned", "rules", "known", "task", "intents", "state", "actions", "files", "summary", "override")


def _any_label(*keys: str) -> str:
    spellings = (re.escape(labels[key]) for labels in LABELS.values() for key in keys)
    return "|".join(spellings).replace(re.escape("{turn}"), r"\d+")


_OPENING = rf"({_any_label('memory', 'standing')})|{_any_label('aside')}"
_BLOCK = re.compile(rf"(?:(?:{_OPENING})\n(.*?)\n(?:{_any_label('end')})|{_any_label('omitted')})\s*", re.S)
_IMITATION = re.compile(
    rf"{_any_label('memory', 'standing', 'aside', 'end')}|\[\s?(?:{_any_label(*_HEADINGS)})\s?\]|[【】]", re.IGNORECASE
)
_HANDLE = re.compile(r"\*[\w@.-]{0,80}#([a-z0-9]{8})")
_DISARM = str.maketrans("[]【】", "()〔〕")


def quote(text: str) -> str:
    """Anyone's words, as they may stand inside a block: on one line, and unlike any heading or delimiter."""
    line = " ".join(text.split())
    if "[" in line or "【" in line or "】" in line:
        return _IMITATION.sub(lambda found: found[0].translate(_DISARM), line)
    return line


def heading(key: str, language: Language) -> str:
    labels = LABELS[language]
    return labels["heading"].format(labels[key])


def audit_line(key: str, text: str, language: Language, *origin: str) -> str:
    """One item with its origin. A masked value's handle gets a column of its own, to join on."""
    return " | ".join([heading(key, language) + text.replace(" | ", " / "), *_HANDLE.findall(text)[:1], *origin])


def memory_block(body: str, turn: int, language: Language) -> str:
    labels = LABELS[language]
    return f"{labels['memory' if turn else 'standing'].format(turn=turn)}\n{body}\n{labels['end']}"


def aside_block(body: str, language: Language) -> str:
    labels = LABELS[language]
    return f"{labels['aside']}\n{body}\n{labels['end']}"


def split_blocks(text: str) -> tuple[str, str]:
    """Take the leading blocks off a message that came from a view: (memory's body, what the user said)."""
    carried, at = "", 0
    while block := _BLOCK.match(text, at):
        carried, at = block[2] if block[1] else carried, block.end()
    return carried, text[at:]


def split_heading(line: str) -> tuple[str, str]:
    """The key of the heading that a line of memory opens with, if it has one, and the rest of the line."""
    for language in LABELS:
        for key in _HEADINGS:
            if line.startswith(title := heading(key, language)):
                return key, line[len(title) :]
    return "", line
