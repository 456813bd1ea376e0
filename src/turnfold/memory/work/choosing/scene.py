"""The part of a run that one fold considers: the recent steps, and the old ones that matter again."""

from bisect import bisect_left

from turnfold.memory.focus import Focus
from turnfold.memory.work.carried import Carried, read_carried
from turnfold.memory.work.choosing.attention import Attention
from turnfold.memory.work.currency import Currency
from turnfold.memory.work.files import File, gather
from turnfold.memory.work.ledger import Ledger
from turnfold.memory.work.pieces import Piece
from turnfold.memory.work.steps import Step

_FEWEST_STEPS, _MOST_STEPS = 60, 400
_TOKENS_A_STEP = 12
_MOST_WOKEN = 24
_MOST_CHANGED_FILES = 60


class Scene:
    """Its size depends on the room and not on the length of the run."""

    def __init__(self, ledger: Ledger, room: int, focus: Focus) -> None:
        self.attention = Attention(ledger, focus)
        self.folded = end = ledger.steps_before(focus.upto)
        start = max(end - min(max(room // _TOKENS_A_STEP, _FEWEST_STEPS), _MOST_STEPS), 0)
        self.woken = self._woken(ledger, start)
        old = sorted({*self.woken, *_loose_ends(ledger, start)}, key=lambda step: step.number)
        considered = [*old, *ledger.steps[start:end]]
        self.currency = Currency([*considered, *ledger.steps[end:][-_MOST_STEPS:]])
        self.shows_actions, self.shows_state = focus.policy.uses("actions"), focus.policy.uses("state")
        self.steps = [step for step in considered if step not in self.currency.stale]
        self.files: list[File] = []
        self.remarks: dict[Step, tuple[Piece, ...]] = {}
        self.carried = Carried()
        if self.shows_actions:
            self.carried = _carried(ledger, focus)
            paths = [touch.path for step in considered for touch in step.request.touches]
            self.files = gather(
                ledger, [*paths, *(path for path, _ in ledger.first_changes[-_MOST_CHANGED_FILES:])], end
            )
            self.remarks = {s: ledger.remarks(s.message) for s in considered if s.call is s.message.calls[0]}

    def _woken(self, ledger: Ledger, start: int) -> list[Step]:
        """The last old steps about each identifier that has come up again."""
        heat, woken = self.attention.heat, dict[int, Step]()
        for name in sorted((name for name in heat if name in ledger.by_name), key=lambda name: -heat[name]):
            steps = ledger.by_name[name]
            stop = bisect_left(steps, start, key=lambda step: step.number)
            if len(woken) < _MOST_WOKEN and len(steps) - stop < 3:
                woken |= {step.number: step for step in steps[max(stop - 3, 0) : stop]}
        return [woken[number] for number in sorted(woken)]


def _loose_ends(ledger: Ledger, start: int) -> list[Step]:
    """Old calls that were refused and never made again. Trial and error does not count."""
    old = [step for step in ledger.refusals[-_MOST_STEPS:] if step.number < start]
    calls = [step for step in old if not step.request.is_attempt and not step.request.touches]
    return [step for step in calls if ledger.by_call[step.signature][-1] is step][-_MOST_WOKEN:]


def _carried(ledger: Ledger, focus: Focus) -> Carried:
    body = next((message.carried for message in reversed(ledger.carriers) if message.index < focus.upto), "")
    carried = read_carried(body, focus.policy.style == "audit")
    # What was found in a file is not to be trusted once it has been changed.
    carried.files = [(head, None if head.text in ledger.changed else found) for head, found in carried.files]
    return carried
