"""What a session's records add up to: a tree of messages, the current branch of each thread, prompts and pins."""

from typing import Any, Literal, NamedTuple

from turnfold.formats import CHAT, detect
from turnfold.formats.base import Format
from turnfold.formats.decode import Codec
from turnfold.messages import Message, Raw
from turnfold.pipeline.conversation import Conversation
from turnfold.policy import Policy
from turnfold.privacy.masks import masks_in
from turnfold.sessions.log.entries import Entry, Node, digest_of

PROMPTS = -1
_SAME_DIGEST = 32


class Thread:
    """The current branch from one opening message, and the conversation that is derived from it."""

    def __init__(self, policy: Policy) -> None:
        self.path: list[Node] = []
        self.spelled: list[Raw] = []
        """The first messages as a caller sent them, so that a resend is recognised by `==`."""
        self.detected: Format | None = None
        self._detected_at = 0
        self._conversation = Conversation(Codec(CHAT, policy))
        self._agreed = 0
        self.facts: tuple[Any, ...] | None = None
        """Kept by `facts_of` until the branch or its format changes."""

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"spelled": [], "facts": None}

    @property
    def tokens(self) -> int:
        return self._conversation.log.tokens

    def holds(self, node: Node) -> bool:
        return node.depth < len(self.path) and self.path[node.depth].number == node.number

    def graft(self, length: int, nodes: list[Node]) -> None:
        """Keep `length` messages, and go on with `nodes`."""
        self._agreed, self.facts = min(self._agreed, length), None
        if self._detected_at >= length:
            self.detected = None
        self.path[length:] = nodes
        del self.spelled[length:]
        for node in nodes:
            if not self.detected:
                self.detected, self._detected_at = detect([node.raw]), node.depth

    def conversation(self, wire: Format | None = None) -> Conversation:
        """Brought up to date. Unless `wire` or the messages tell the format, it keeps the one that it had."""
        codec = self._conversation.codec
        if (wire := wire or self.detected or codec.wire) is not codec.wire:
            codec = Codec(wire, codec.policy)
            self._conversation, self._agreed, self.facts = Conversation(codec), 0, None
        self._conversation.truncate(self._agreed)
        new = self.path[self._agreed :]
        self._conversation.extend([codec.decode(shown(node, codec.policy), node.depth) for node in new])
        self._agreed = len(self.path)
        return self._conversation


def shown(node: Node, policy: Policy) -> Raw:
    return node.masked if policy.mask else node.raw


FactName = tuple[str, int, str]
"""A fact's session, record and value."""


class Revision(NamedTuple):
    """A remark that goes back on a fact from another of the user's sessions."""

    fact: FactName
    record: int
    at: float
    words: str
    verdict: Literal["replaced", "withdrawn", "doubted"]


class Compared(NamedTuple):
    """What the first `length` records revise. Each is compared with the other sessions only once."""

    length: int = 0
    revisions: tuple[Revision, ...] = ()


class Savepoint(NamedTuple):
    length: int
    tips: dict[int, int]
    """Filled in as threads move: where each ended before."""
    active: int | None
    head: tuple[int, ...]
    pins: dict[str, str]
    values: int
    compared: Compared


class Transcript:
    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.length = 0
        self.nodes: dict[int, Node] = {}
        self.by_digest: dict[bytes, tuple[int, ...]] = {}
        """The newest messages with each digest."""
        self.children: dict[tuple[int | None, bytes], int] = {}
        """By parent and digest. Prompts stand under PROMPTS."""
        self.erased: list[int] = []
        self.threads: dict[int, Thread] = {}
        self.active: int | None = None
        self.head: tuple[int, ...] = ()
        self.pins: dict[str, str] = {}
        """Each pinned text's masked form."""
        self.values: dict[str, str] = {}
        self.quoted_masks: set[str] = set()
        """Masks that arrived as such, which may be from the user's other sessions."""
        self.secrets: set[str] = set()
        self.compared = Compared()
        self._tips: dict[int, int] = {}

    @property
    def thread(self) -> Thread:
        return Thread(self.policy) if self.active is None else self.threads[self.active]

    def thread_of(self, record: int) -> Thread | None:
        """None unless that record holds a message of a current branch."""
        node = self.nodes.get(record)
        is_current = node and node.parent != PROMPTS and self.threads[node.root].holds(node)
        return self.threads[node.root] if node and is_current else None

    def message_in(self, record: int) -> Message | None:
        """As it was analysed, if it is on a current branch."""
        thread = self.thread_of(record)
        return thread.conversation().log.messages[self.nodes[record].depth] if thread else None

    def apply(self, entry: Entry, text: str) -> None:
        """`text` is the entry as it is stored."""
        match entry["kind"]:
            case "message":
                self._move_to(self._add_node(entry, entry.get("parent")))
            case "prompt":
                self._add_node(entry, PROMPTS)
            case "tip":
                self._move_to(self.nodes[entry["record"]])
            case "head":
                self.head = tuple(self.nodes[number].number for number in entry["records"])
            case "pin":
                self.pins = self.pins | {entry["text"]: entry["masked"]}
            case "unpin":
                self.pins = {pin: masked for pin, masked in self.pins.items() if pin != entry["text"]}
            case kind if kind != "values":
                raise ValueError(f"its kind, {kind!r}, is unknown")
        for mask, value in entry.get("values", {}).items():
            self.values.setdefault(mask, value)
        self.quoted_masks.update(mask for mask in masks_in(text) if mask not in self.values)
        self.secrets.update(entry.get("secrets", ()))
        self.length += 1

    def savepoint(self) -> Savepoint:
        self._tips = {}
        return Savepoint(self.length, self._tips, self.active, self.head, self.pins, len(self.values), self.compared)

    def roll_back(self, saved: Savepoint) -> None:
        for root, tip in list(saved.tips.items()):
            if root < saved.length:
                self._move_to(self.nodes[tip])
            else:
                del self.threads[root]
        for number in range(self.length - 1, saved.length - 1, -1):
            if node := self.nodes.pop(number, None):
                self.children.pop((node.parent, node.digest), None)
                self.by_digest[node.digest] = self.by_digest[node.digest][:-1]
        while len(self.values) > saved.values:
            self.values.popitem()
        self.length, self.active, self.head, self.pins = saved.length, saved.active, saved.head, saved.pins
        self.compared = saved.compared

    def branches_since(self, saved: Savepoint) -> tuple[list[Node], list[Node]]:
        """The messages that have left a current branch, and those that have joined one."""
        left, joined = [], []
        for root, tip in saved.tips.items():
            thread = self.threads[root]
            kept, abandoned = self._off_path(thread, self.nodes[tip]) if root < saved.length else (0, [])
            left += abandoned
            joined += thread.path[kept:]
        return left, joined

    def _add_node(self, entry: Entry, parent: int | None) -> Node:
        raw, number = entry["message"], self.length
        above = None if parent in (None, PROMPTS) else self.nodes[entry["parent"]]
        place = (above.depth + 1, above.root) if above else (0, number)
        is_erased = bool(entry.get("erased"))
        node = Node(number, parent, *place, raw, entry.get("masked") or raw, digest_of(raw), entry["at"], is_erased)
        self.nodes[number], self.children[parent, node.digest] = node, number
        self.by_digest[node.digest] = (*self.by_digest.get(node.digest, ())[1 - _SAME_DIGEST :], number)
        if is_erased:
            self.erased.append(number)
        return node

    def _move_to(self, tip: Node) -> None:
        if tip.root not in self.threads:
            self.threads[tip.root] = Thread(self.policy)
        thread = self.threads[tip.root]
        self._tips.setdefault(tip.root, thread.path[-1].number if thread.path else tip.number)
        thread.graft(*self._off_path(thread, tip))
        self.active = tip.root

    def _off_path(self, thread: Thread, tip: Node) -> tuple[int, list[Node]]:
        """How much of the way to `tip` the thread shares, and the rest of that way."""
        rest, node = [], tip
        while not thread.holds(node):
            rest.append(node)
            if node.parent is None:
                return 0, rest[::-1]
            node = self.nodes[node.parent]
        return node.depth + 1, rest[::-1]
