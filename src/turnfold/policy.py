"""Every setting, in one typed and hashable object."""

import os
import re
import tomllib
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Self, get_args

from turnfold.errors import InputError

Rule = Literal[
    "intents",
    "state",
    "offers",
    "corrections",
    "override_notes",
    "standing_rules",
    "actions",
    "references",
    "forgetting",
    "feelings",
    "recall",
]
Preset = Literal["general", "commerce", "technical"]
Style = Literal["compact", "audit"]

_PRESETS: dict[str, dict[str, Any]] = {
    "general": {},
    "commerce": {"entity_weight": 0.5, "entropy_weight": 0.2},
    "technical": {"entity_weight": 0.3, "entropy_weight": 0.45, "recency_weight": 0.25, "mask": False},
}
_ENVIRONMENT_PREFIX = "TURNFOLD_"
_COLLECTIONS: dict[str, Callable[[Any], Hashable]] = {
    "off": frozenset,
    "types": lambda pairs: tuple(dict(pairs).items()),
    "rule_patterns": tuple,
}
_SCALARS = {bool: "true or false", int: "a whole number", float: "a number", str: "text", NoneType: "None"}


@dataclass(frozen=True, kw_only=True)
class Policy:
    """How turnfold counts, remembers and folds. docs/policy.md describes each setting."""

    tokenizer: Callable[[str], int] | None = None
    """Counts the tokens of a text, in place of o200k."""
    anthropic_margin: float = 0.3
    """Added to the o200k count in the Anthropic format, whose tokenizer is not public."""
    fold_every: int | None = None
    keep_thinking: bool = False
    alternate_roles: bool | None = None
    """Whether the server refuses two user messages in a row. By default the format and the calls' ids tell."""
    style: Style = "compact"
    language: Literal["en", "zh"] | None = None
    """The language of memory's headings. By default it follows the user."""

    off: frozenset[Rule] = frozenset()
    types: tuple[tuple[str, str], ...] = ()
    """The user's own value types, as (name, pattern)."""
    rule_patterns: tuple[str, ...] = ()
    """A user's sentence that matches one of these is a standing rule."""
    entity_weight: float = 0.4
    entropy_weight: float = 0.3
    recency_weight: float = 0.3
    forget_after_turns: int = 3
    forget_after_days: float = 7
    tracked_entities: int | None = None
    intents: str | None = None
    """A folder made by `turnfold intents train`."""
    embedder: str | None = None
    """A model's name on the hub, or a folder."""

    mask: bool = True

    small_model: str | None = None
    """For summaries of simple English dialogue, such as google-t5/t5-small."""
    large_model: str | None = None
    """For harder English dialogue, such as facebook/bart-large-cnn."""
    llm_url: str | None = None
    """The base URL of an OpenAI-compatible API. Its key is read from TURNFOLD_LLM_API_KEY."""
    llm_model: str | None = None
    summary_timeout: float = 20
    """Seconds for one summary, retries included."""
    step_down: bool = True
    """Whether sessions do less under load and memory pressure."""

    def __post_init__(self) -> None:
        # Lists and dicts are what people write; the cache needs them hashable.
        for name, make in _COLLECTIONS.items():
            value = getattr(self, name)
            try:
                object.__setattr__(self, name, make([value] if isinstance(value, str) else value))
            except (TypeError, ValueError):
                raise InputError(f"policy: {name} cannot be {value!r}") from None
        if self.tokenizer is not None and not (callable(self.tokenizer) and isinstance(self.tokenizer, Hashable)):
            raise InputError("policy: tokenizer must be a function from a text to its number of tokens")
        for rule in self.off:
            _one_of("off", rule, get_args(Rule))
        _one_of("style", self.style, get_args(Style))
        _one_of("language", self.language, (None, "en", "zh"))
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, os.PathLike):
                object.__setattr__(self, field.name, value := os.fspath(value))
            _check_scalar(field.name, value, field.type)
        if self.anthropic_margin > 10:
            raise InputError(f"policy: anthropic_margin is {self.anthropic_margin}; it is a share, such as 0.3")
        if bool(self.llm_url) != bool(self.llm_model):
            raise InputError("policy: llm_url and llm_model go together; give both")
        if self.llm_url and not re.match(r"https?://[^\s/]", self.llm_url):
            raise InputError("policy: llm_url must begin with http:// or https://, as in http://localhost:8080/v1")
        if not 0 < self.summary_timeout <= 3600:
            raise InputError(f"policy: summary_timeout is {self.summary_timeout}; give seconds, above 0 and up to 3600")
        if self.fold_every == 0:
            raise InputError("policy: fold_every is 0; give a number of turns, or None")
        for pattern in (*self.rule_patterns, *(pattern for _, pattern in self.types)):
            try:
                re.compile(pattern)
            except (re.error, TypeError) as error:
                raise InputError(f"policy: {pattern!r} is not a regular expression: {error}") from error

    @property
    def names_summary_model(self) -> bool:
        return bool(self.small_model or self.large_model or self.llm_url)

    def uses(self, rule: Rule) -> bool:
        return rule not in self.off

    @classmethod
    def preset(cls, name: Preset, **settings: Any) -> Self:
        _one_of("preset", name, get_args(Preset))
        return cls(**_PRESETS[name] | settings)

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> Self:
        """Read a TOML file, if one is given, and then the TURNFOLD_* variables, which win."""
        try:
            settings = tomllib.loads(Path(path).read_text(encoding="utf-8-sig")) if path else {}
        except (OSError, ValueError, RecursionError) as error:
            raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
        known = {"preset", *(field.name for field in fields(cls))}
        for name in settings:
            _one_of("a setting", name, sorted(known))
        for name in known:
            if value := os.environ.get(_ENVIRONMENT_PREFIX + name.upper(), "").strip():
                settings[name] = value.replace(",", " ").split() if name == "off" else value
        return cls._validated(settings) if settings else cls()

    @classmethod
    def _validated(cls, settings: dict[str, Any]) -> Self:
        from pydantic import TypeAdapter, ValidationError

        preset = settings.pop("preset", "general")
        _one_of("preset", preset, get_args(Preset))
        if isinstance(settings.get("types"), Mapping):
            settings["types"] = list(settings["types"].items())
        for name in ("off", "rule_patterns"):
            if isinstance(settings.get(name), str):
                settings[name] = [settings[name]]
        try:
            return TypeAdapter(cls).validate_python(_PRESETS[preset] | settings)
        except ValidationError as error:
            first = error.errors()[0]
            if isinstance(own := first.get("ctx", {}).get("error"), InputError):
                raise own from None
            raise InputError(f"policy: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error


def _check_scalar(setting: str, value: object, annotation: Any) -> None:
    kinds = get_args(annotation) if isinstance(annotation, UnionType) else (annotation,)
    if not all(kind in _SCALARS for kind in kinds):
        return
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if not (bool in kinds if isinstance(value, bool) else isinstance(value, kinds) or (is_number and float in kinds)):
        raise InputError(f"policy: {setting} must be {' or '.join(_SCALARS[kind] for kind in kinds)}, not {value!r}")
    if isinstance(value, int | float) and not value >= 0:
        raise InputError(f"policy: {setting} is {value}, but it must be zero or more")


def _one_of(setting: str, value: object, choices: tuple[Any, ...] | list[str]) -> None:
    if value not in choices:
        raise InputError(f"policy: {setting} cannot be {value!r}; choose from {', '.join(map(str, choices))}")
