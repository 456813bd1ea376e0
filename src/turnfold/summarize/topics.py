"""The deep consolidation: recognised facts as a tree of topics, each with its turns and dates."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from turnfold.languages import LABELS, language_of
from turnfold.records import Fact
from turnfold.summarize.points import Point, points_of
from turnfold.text.sentences import clip
from turnfold.text.terms import terms

TREE_FROM_TURN = 15
_LONGEST_UNNAMED = 12
"""In turns. Talk in which nothing is requested is cut into stretches of this length."""
_LONGEST_TITLE = 80
_PARENTS_TRIED = 40


@dataclass(frozen=True, slots=True)
class Topic:
    title: str
    status: str
    """That of the request that opened it; "" where there was none."""
    first_turn: int
    last_turn: int
    first_date: str
    last_date: str
    points: tuple[Point, ...]
    children: tuple["Topic", ...] = ()
    """Later requests on the same subject."""


@dataclass
class _Branch:
    title: str
    status: str = ""
    points: list[Point] = field(default_factory=list)
    children: list["_Branch"] = field(default_factory=list)

    def grown(self) -> Topic:
        own = sorted(self.points, key=lambda point: point.message)
        below = own + [point for child in self.children for point in child.points]
        turns, dates = [point.turn for point in below], sorted(point.date for point in below if point.date) or [""]
        title = clip(self.title, _LONGEST_TITLE)
        children = tuple(child.grown() for child in self.children)
        return Topic(title, self.status, min(turns), max(turns), dates[0], dates[-1], tuple(own), children)


def topic_tree(facts: Sequence[Fact], turns: int, written: Sequence[Point] = ()) -> list[Topic]:
    """Standing rules first, then topics as they were raised. `written` points join the topic of their turn."""
    if turns < TREE_FROM_TURN:
        return []
    rules = _Branch(LABELS[language_of(fact.text for fact in facts[:50] if fact.source == "user")]["rules"])
    branches: list[_Branch] = []
    by_subject: dict[str, _Branch] = {}
    course: list[tuple[int, _Branch]] = []
    for fact, point in points_of(facts):
        if fact.kind == "rule":
            rules.points.append(point)
            continue
        branch = by_subject.get(fact.subject) if fact.subject else _ongoing(course, point)
        if branch is None:
            branches.append(branch := _Branch(point.text, point.status if fact.kind == "intent" else ""))
            by_subject[fact.subject] = branch
        branch.points.append(point)
        course.append((point.message, branch))
    for point in written if course else ():
        course[max(bisect_right(course, point.message, key=lambda stop: stop[0]) - 1, 0)][1].points.append(point)
    return [branch.grown() for branch in (rules, *_nested(branches)) if branch.points]


def _ongoing(course: Sequence[tuple[int, _Branch]], point: Point) -> _Branch | None:
    """A fact with no subject belongs to what was being talked about, on the same day."""
    if not course:
        return None
    branch = course[-1][1]
    since = branch.points[-1 if branch.status else 0]
    return branch if point.turn - since.turn < _LONGEST_UNNAMED and point.date == branch.points[-1].date else None


def _nested(branches: Sequence[_Branch]) -> list[_Branch]:
    """A topic goes under the recent one whose title shares at least a third of its words, or was raised with it."""
    roots: list[tuple[set[str], _Branch]] = []
    for branch in branches:
        words, opened = set(terms(branch.title)), branch.points[0].message
        ties = [
            (len(words & theirs) / max(min(len(words), len(theirs)), 2) + (root.points[0].message == opened) / 3, at)
            for at, (theirs, root) in enumerate(roots[-_PARENTS_TRIED:])
        ]
        tie, at = max(ties, default=(0.0, 0))
        if tie >= 1 / 3:
            roots[-_PARENTS_TRIED:][at][1].children.append(branch)
        else:
            roots.append((words, branch))
    return [root for _, root in roots]
