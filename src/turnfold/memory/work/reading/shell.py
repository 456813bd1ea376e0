"""Finds the files that a shell command or a patch touches. It claims only what the text plainly says."""

import re
from itertools import pairwise
from typing import NamedTuple

_LONGEST_COMMAND = 20_000
_HEREDOC = re.compile(r"(?<!<)<<-? ?['\"]?([A-Za-z_]\w*)['\"]?")
_TOKEN = re.compile(r"""(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\|;&<>])+|&&|\|\||>>|>&|<<|[|;&<>\n]""", re.S)
_PATH = re.compile(r"(?=.*[^\W\d])[\w./~@+][\w./~@+ -]{0,200}")
_PATCH_HEADER = re.compile(r"^(?:\*\*\* (Add|Update|Delete) File: |\+\+\+ (?:b/)?(?!/dev/null))(\S[^\t\r\n]*)", re.M)
_PATCH_VERBS = {"Add": "written", "Delete": "removed"}
_OPENED_TO_WRITE = re.compile(r"""open\(['"]([^'"\n]{1,200})['"], ?['"][wa]b?['"]""")
_LEADING_CD = re.compile(r"cd \S+ && ")
_SEPARATORS = ("&&", "||", "|", ";", "&", "\n")
_READERS = ("cat", "head", "tail", "nl", "less", "more", "bat", "sed")


class Touch(NamedTuple):
    path: str
    verb: str
    """read, written, changed, removed or restored."""
    text: str = ""
    """What was put in the file."""
    old: str | None = None
    """What was taken out of it, where the call says so."""


def read_command(command: str) -> tuple[str, tuple[Touch, ...], bool]:
    """The command without its here-documents, the files that it touches, and whether it only prints files."""
    line, bodies = _without_heredocs(command[:_LONGEST_COMMAND])
    touches: list[Touch] = []
    only_reads, words = True, list[str]()
    for token in [*_TOKEN.findall(line), ";"]:
        if token not in _SEPARATORS:
            words.append(token)
        elif words:
            body = bodies.pop(0) if "<<" in words and bodies else ""
            touches += _touched(words, body)
            only_reads &= words[0] in (*_READERS, "cd")
            words = []
    shown = line.strip()
    if prefix := _LEADING_CD.match(shown):
        shown = shown[prefix.end() :]
    return shown, tuple(touches), only_reads and len(touches) == 1 and touches[0].verb == "read"


def patched(text: str) -> tuple[Touch, ...]:
    """The files of a unified diff or an apply_patch envelope."""
    if "*** Begin Patch" not in text and "\n@@ " not in text:
        return ()
    headers = list(_PATCH_HEADER.finditer(text))
    ends = [*(header.start() for header in headers[1:]), len(text)]
    return tuple(
        Touch(header[2].strip(), _PATCH_VERBS.get(header[1], "changed"), *sides(text[header.end() : end]))
        for header, end in zip(headers, ends, strict=False)
    )


def sides(diff: str) -> tuple[str, str]:
    """The lines that a diff adds, and those that it removes."""
    if "<<<<<<< SEARCH" in diff:
        blocks = [block.partition(">>>>>>> ")[0].partition("=======") for block in diff.split("<<<<<<< SEARCH")[1:]]
        return "".join(new for *_, new in blocks), "".join(old for old, *_ in blocks)
    lines = [line for line in diff.splitlines() if not line.startswith(("+++ ", "--- "))]
    added, removed = ("\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "+-")
    return added, removed


def _without_heredocs(command: str) -> tuple[str, list[str]]:
    kept, bodies, closing = [], list[list[str]](), ""
    for line in command.split("\n"):
        if not closing:
            kept.append(line)
            if opening := _HEREDOC.search(line):
                closing = opening[1]
                bodies.append([])
        elif line.strip() == closing:
            closing = ""
        else:
            bodies[-1].append(line)
    return "\n".join(kept), ["\n".join(body) for body in bodies]


def _touched(words: list[str], body: str) -> list[Touch]:
    program, operands, outputs = words[0], [], []
    for before, word in pairwise(words):
        if word.startswith("/dev/"):
            continue
        if before in (">", ">>"):
            outputs.append((word, "written" if before == ">" else "changed"))
        elif before not in ("<<", ">&") and word[0] not in "-<>":
            operands.append(word)
    if program in (">", ">>"):
        return []
    if program in ("apply_patch", "patch") or words[:2] == ["git", "apply"]:
        return list(patched(body or " ".join(operands)))
    found = [(path, verb, body or " ".join(operands) * (program in ("echo", "printf"))) for path, verb in outputs]
    if program in ("sed", "perl") and any(word.startswith(("-i", "-pi", "--in-place")) for word in words):
        found += [(path, "changed", operands[0]) for path in operands[1:]]
    elif program in _READERS and not outputs:
        found += [(path, "read", "") for path in operands[program == "sed" :]]
    elif program in ("tee", "touch"):
        found += [(path, "changed" if "-a" in words else "written", body) for path in operands]
    elif program == "rm":
        found += [(path, "removed", "") for path in operands]
    elif program in ("mv", "cp") and len(operands) == 2:
        found += [(operands[0], "removed", "")] * (program == "mv") + [(operands[1], "written", "")]
    elif program == "git" and (words[1:2] == ["restore"] or (words[1:2] == ["checkout"] and "--" in words)):
        found += [(path, "restored", "") for path in operands[1:] if "." in path[1:] and "--staged" not in words]
    elif program.startswith("python"):
        found += [(path, "changed", "") for path in _OPENED_TO_WRITE.findall(body or " ".join(operands))]
    named = ((path.strip("'\"").removeprefix("./"), verb, text) for path, verb, text in found)
    return [Touch(*touch) for touch in named if _PATH.fullmatch(touch[0])]
