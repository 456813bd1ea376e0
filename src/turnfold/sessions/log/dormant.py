"""Records that a checkpoint brings back without their contents, which are read in when one is first touched.

Most of a long conversation's objects are the insides of its items and values, and a turn looks at few of those.
A dormant record is the very object that everything refers to, and on waking it becomes a plain one of its class.
Its contents come back as its own copy, so a value's span equals its clause's but is no longer the same object.
"""

from collections.abc import Callable
from dataclasses import fields
from operator import attrgetter
from typing import Any, ClassVar

from turnfold.memory.talk.items import Item, Value

Row = tuple[Any, ...]
"""A record's contents."""


class Dormant:
    """Mixed into a data class with slots. What its `shared` fields hold keeps its identity, and stays awake."""

    __slots__ = ()
    awake: ClassVar[type]
    _names: ClassVar[tuple[str, ...]]
    _values: ClassVar[Callable[[object], Row]]
    _length: ClassVar[int]
    _note: ClassVar[Any]
    """A slot that is lent until the record wakes."""

    def __init_subclass__(cls, shared: tuple[str, ...] = ()) -> None:
        cls.awake = cls.__bases__[-1]
        own = [field.name for field in fields(cls.awake) if field.name not in shared]
        cls._names, cls._length = (*own, *shared), len(own)
        cls._values, cls._note = attrgetter(*cls._names), getattr(cls.awake, own[0])

    def __init__(self, *note: Any) -> None:
        """Takes a function that gives a row by its number, this record's number, and its shared fields."""
        type(self)._note.__set__(self, note)

    def __getattribute__(self, name: str) -> Any:
        return getattr(_woken(self), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(_woken(self), name, value)

    @classmethod
    def split(cls, record: object) -> tuple[Row, Row]:
        """Its row, and its shared fields."""
        values = cls._values(record)
        return values[: cls._length], values[cls._length :]


class DormantItem(Dormant, Item, shared=("message",)):
    __slots__ = ()


class DormantValue(Dormant, Value):
    __slots__ = ()


def _woken(record: Dormant) -> object:
    shell = type(record)
    row_at, number, *shared = shell._note.__get__(record)
    values = (*row_at(number), *shared)
    object.__setattr__(record, "__class__", shell.awake)
    for name, value in zip(shell._names, values, strict=True):
        setattr(record, name, value)
    return record
