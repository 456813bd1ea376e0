"""Breaks text into the lines worth remembering: from a result, from a file, and from the agent's own remarks."""

import re
from collections import Counter

from turnfold.memory.work.pieces import Piece, mentions_in, names_in, symbols_in, unique
from turnfold.memory.work.reading.lines import definition, is_error, is_raised, regions, segments, unnumbered
from turnfold.memory.work.reading.vocabulary import CONCLUSION, PASSED_TEST, PLAN, TALLY
from turnfold.text.sentences import clip, sentences

_EDGE = 6000
_SOURCE_EDGE = 40_000
_LONGEST_LINE = 200
_SHORT_OUTPUT = 400
_TALLY_WITHIN = 5
_MOST_LINES = 120
_MOST_DEFINITIONS = 150
_MOST_NAMES = 80
# A line that says nothing: a rule, a code fence, or a node without a name in a browser's outline of a page.
_BLANK = re.compile(r"[\W_]*|```\w*|- [a-z]+(?: \[\w+(?:=\w+)?\])+:|- /url: .*")
_NOISE = re.compile(
    r"[-dl][rwxsSt-]{9}\S? +\d+ +\S+ +\S+ +\S+ +\S+ +\d+ +[\d:]+ "  # What `ls -l` puts before a name.
    r"|([=_*#-])\1{3,}| \[(?:cursor|level)=\w+\]|- (?:text|generic \[ref=\w+\]): "
)
_FIGURE = re.compile(r"[$€£¥￥] ?\d|\d ?[%元]|\b\d\d?:\d\d\b(?!:)|\b[A-Z]{1,4}-?\d{4}|URL: http")
_CLOCK = re.compile(r"\d\d:\d\d:\d\d")
_FRAME = re.compile(r'File "([^"]{1,200})", line (\d+)(?:, in (\S+))?')
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.S)
_REMARK_LABEL = re.compile(r"^\W{0,4}(?:[A-Z]{4,12}:|\d{1,2}\.(?= )|[-*](?= ))\W{0,2}?\s*")
_CELL_EDGE = re.compile(r" ?\| ?")
_CAPITALS = re.compile(r"[A-Z%][A-Z()%_-]*(?: [A-Z%][A-Z()%_-]*){2,}")
_FILE_NAME = re.compile(r"(?:[\w.-]*/)*+([\w.-]+)\.[a-z]{1,5}")
_WORD = re.compile(r"[a-z]{4,}")
_DIGITS = re.compile(r"\d+")
_COINED = re.compile(r"[^_]_+[^_]|^_[^_]|[a-z][A-Z]")
_STATEMENT = re.compile(r"(?:import|from \S+ import|return|#include|use) |(?:if|for|while|else|try)\b.*:$")
_CODE_ENDINGS = ("{", "}", ";", "):", ")", ",")


def output(text: str, key: str = "", without: str = "") -> Piece:
    """A command's output or a page. `without` is a line that is shown already."""
    # A tab between cells would become a space, like those within them.
    lines = _lines(text.replace("\t", "|") if _is_table(text[:2000].splitlines(), "\t") else text, _EDGE)
    is_short, is_code = len(text) <= _SHORT_OUTPUT, _is_code(lines)
    if not is_short and any(TALLY.search(line) for line in lines[-_TALLY_WITHIN:]):
        # The tally says all that these do.
        lines = [line for line in lines if not PASSED_TEST.search(line) or TALLY.search(line)]
    shapes: Counter[str] = Counter()
    found: dict[str, Piece] = {}
    if is_table := _is_table(lines, "|"):
        is_boxed = lines[0].startswith("|")
        lines = [_CELL_EDGE.sub("|", line[1:-1].strip() if is_boxed and line[0] == "|" else line) for line in lines]
    for at, line in enumerate(lines):
        if line in found or (without and line.startswith(without.rstrip("…")[:100])):
            continue
        if not is_short and (file := _FILE_NAME.fullmatch(line)):
            # A listing is the outline of a folder, and a name in it is also meant by any of its words.
            found[line] = Piece("name", line, prior=0.2, words=unique([*mentions_in(line), *_WORD.findall(file[1])]))
            continue
        prior = 1.0 if is_short else 0.1 + 0.4 / (1 + at) + 0.3 / (len(lines) - at) + 0.15 * bool(symbols_in(line))
        if frame := _FRAME.match(line):
            line, prior = f"{frame[1]}:{frame[2]} {frame[3] or ''}".strip(), 0.2 + 0.5 / (len(lines) - at) ** 0.5
        elif TALLY.search(line):
            prior = 2.0
        elif is_error(line) and (not is_code or is_raised(line)):
            shapes[shape := _DIGITS.sub("", line)] += 1
            prior = max(prior, 1.2 / shapes[shape] ** 2)
        elif is_code and not is_short:
            prior = 0.4 if definition(line) else 0.06
        elif line.startswith("### ") or (not is_short and line.isalpha() and len(line.encode()) < 13):
            prior = 0.05  # A label, or a menu's entry.
        elif not is_short and _CLOCK.search(line):
            shapes[shape := _DIGITS.sub("", line)] += 1
            prior /= shapes[shape]  # A log repeats itself.
        elif not is_short and ((line.endswith((".", "。")) and _DIGITS.search(line)) or _FIGURE.search(line)):
            prior += 0.4  # It gives a figure.
        found.setdefault(line, Piece("line", line, prior=prior, words=mentions_in(line)))
    children = _best(list(found.values()), _MOST_LINES)
    has_header = is_table or _is_table(lines, ",") or (len(lines) > 1 and _CAPITALS.fullmatch(lines[0]))
    anchors = children[:1] if has_header and not is_code else ()
    return Piece("text", key=key, children=children, members=text.count("\n") + 1, anchors=anchors)


def source(text: str) -> tuple[Piece, ...]:
    """What a file holds: for code its definitions and the names that it uses, and for anything else its lines."""
    if len(text) <= 3 * _SOURCE_EDGE:
        text = "\n".join(map(unnumbered, text.split("\n")))
    lines = _lines(text, _SOURCE_EDGE)
    defined = unique(filter(None, map(definition, lines)))
    if len(text) <= _SHORT_OUTPUT or not (defined or _is_code(lines)):
        return output(text).children
    outline = [
        Piece("definition", name, prior=0.25 + 0.5 / (1 + at), words=names_in(name.partition(" ")[2] or name))
        for at, name in enumerate(defined[:_MOST_DEFINITIONS])
    ]
    own = {word for piece in outline for word in piece.words}
    used = (part for line in lines[:600] for name in symbols_in(line) for part in _own_names(name))
    uses = Counter(name for name in used if name.lower() not in own)
    names = [Piece("name", name, prior=0.12 * min(n, 4) ** 0.5, words=mentions_in(name)) for name, n in uses.items()]
    return (*outline, *_best(names, _MOST_NAMES))


def remarks(text: str) -> tuple[Piece, ...]:
    """The sentences of what the agent said beside a call. What it concluded outranks what it was about to do."""
    found = []
    prose = _FENCED.sub("\n", text[:_EDGE])
    for line in prose.splitlines():
        for start, end in sentences(line):
            sentence = " ".join(
                _REMARK_LABEL.sub("", line[start:end].strip()).replace("`", "").replace("**", "").split()
            )
            if len(sentence.encode()) < 16 or sentence.endswith((":", "：", "?", "？")):
                continue
            concludes, plans = CONCLUSION.search(sentence), PLAN.search(sentence)
            if plans and not concludes:
                continue
            prior = 1.0 if concludes and not plans else 0.3
            prior *= 1.3 if symbols_in(sentence) or _DIGITS.search(sentence) else 0.7 if concludes else 0.3
            found.append(Piece("line", sentence, prior=prior, words=mentions_in(sentence)))
    return _best(found, 6)


def _own_names(name: str) -> list[str]:
    """A path whole, and of a dotted name the parts that could not be guessed."""
    return [name] if "/" in name else [part for part in name.split(".") if len(part) > 3 and _COINED.search(part)]


def _lines(text: str, edge: int) -> list[str]:
    spans = (span for start, end in regions(text, edge) for span in segments(text, start, end, _LONGEST_LINE))
    lines = (" ".join(_NOISE.sub("", text[start:end]).split()) for start, end in spans)
    return [clip(line, _LONGEST_LINE) for line in lines if not _BLANK.fullmatch(line)]


def _is_code(lines: list[str]) -> bool:
    """JSON ends its lines as code does, but its values are what matters."""
    sample = [unnumbered(line) for line in lines[:100]]
    code = [s for s in sample if s.endswith(_CODE_ENDINGS) or _STATEMENT.match(s) or definition(s)]
    return 4 * sum(not line.startswith(('"', '{"')) for line in code) > len(sample)


def _is_table(lines: list[str], mark: str) -> bool:
    rows = lines[:3]
    return len(rows) > 1 and mark in rows[0].strip() and len({row.count(mark) for row in rows}) == 1


def _best(pieces: list[Piece], most: int) -> tuple[Piece, ...]:
    kept = set(sorted(pieces, key=lambda piece: -piece.prior)[:most])
    return tuple(piece for piece in pieces if piece in kept)
