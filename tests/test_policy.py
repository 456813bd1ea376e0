"""Settings, from code, from TOML and from the environment."""

import re
from dataclasses import fields
from pathlib import Path

import pytest

from turnfold import InputError, Policy


def test_lists_dicts_and_paths_are_taken_as_people_write_them():
    policy = Policy(off=["recall"], types={"ticket": r"T-\d+"}, rule_patterns="^RULE:", intents=Path("model"))
    same = Policy(off="recall", types=[("ticket", r"T-\d+")], rule_patterns=["^RULE:"], intents="model")
    assert hash(policy) == hash(same)
    assert policy == same
    assert not policy.uses("recall")


def test_presets_can_be_adjusted():
    assert Policy.preset("general") == Policy()
    assert not Policy.preset("technical").mask
    assert Policy.preset("commerce", fold_every=4) == Policy(entity_weight=0.5, entropy_weight=0.2, fold_every=4)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"fold_every": 0}, "fold_every is 0"),
        ({"fold_every": "3"}, "fold_every must be a whole number or None"),
        ({"mask": "no"}, "mask must be true or false"),
        ({"entity_weight": -1}, "entity_weight is -1"),
        ({"entity_weight": float("nan")}, "entity_weight is nan"),
        ({"anthropic_margin": 30}, "a share, such as 0.3"),
        ({"off": ["recal"]}, "off cannot be 'recal'; choose from"),
        ({"off": None}, "off cannot be None"),
        ({"types": ["abc"]}, "types cannot be"),
        ({"types": {"ticket": "("}}, "not a regular expression"),
        ({"style": "long"}, "choose from compact, audit"),
        ({"tokenizer": "cl100k"}, "tokenizer must be a function"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        Policy(**settings)


def test_the_environment_wins_over_the_file_and_the_file_over_its_preset(tmp_path, monkeypatch):
    text = "preset = 'technical'\nmask = true\nfold_every = 9\nstyle = 'audit'\n[types]\n\"工单\" = 'GD\\d+'\n"
    (tmp_path / "policy.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    monkeypatch.setenv("TURNFOLD_FOLD_EVERY", "5")
    monkeypatch.setenv("TURNFOLD_OFF", "recall, offers")
    monkeypatch.setenv("TURNFOLD_STYLE", "")
    expected = {"mask": True, "fold_every": 5, "style": "audit", "types": {"工单": r"GD\d+"}}
    assert Policy.load(tmp_path / "policy.toml") == Policy.preset("technical", off=["recall", "offers"], **expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("fold_every = ", "policy.toml: .*end of document"),
        ("fold_evry = 3", "cannot be 'fold_evry'; choose from"),
        ("fold_every = 'often'", "fold_every: .*integer"),
        ("fold_every = -1", "fold_every is -1"),
        ("preset = 'legal'", "choose from general, commerce, technical"),
    ],
)
def test_a_bad_file_is_named(tmp_path, text, cause):
    (tmp_path / "policy.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        Policy.load(tmp_path / "policy.toml")


def test_every_setting_is_documented():
    page = (Path(__file__).parents[1] / "docs/policy.md").read_text(encoding="utf-8")
    assert {field.name for field in fields(Policy)} <= set(re.findall(r"`(\w+)`", page))
