"""Precision and recall of masking: `python -m benchmarks.masking DATA [--misses]`.

DATA holds presidio-synth, risawoz-train, cped-valid and smp2017-train as .jsonl.gz files.
A value counts as found if a mask covers all of it but a country code or an extension.
"""

import gzip
import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stdnum import luhn
from stdnum.cn import ric

from turnfold.privacy.detect import find

COVERED = ("PHONE_NUMBER", "EMAIL_ADDRESS", "CREDIT_CARD", "IBAN_CODE", "US_SSN")
_OUTSIDE_A_MASK = re.compile(r"(?:(?:\+|00)\d{1,3}|1)?[ .-]*(?:\(0\) ?)?|x\d+")
_WIDE = str.maketrans("0123456789", "０１２３４５６７８９")

Example = tuple[str, list[tuple[str, int, int]]]


def rows(folder: Path, name: str) -> Iterator[dict[str, Any]]:
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def presidio(folder: Path) -> Iterator[Example]:
    for row in rows(folder, "presidio-synth"):
        yield row["text"], [(s["type"], s["start"], s["end"]) for s in row["spans"] if s["type"] in COVERED]


def risawoz(folder: Path) -> Iterator[Example]:
    """Dialogues that people typed, with their phone numbers labelled."""
    for turn in (turn for row in rows(folder, "risawoz-train") for turn in row["turns"]):
        values = [value for act in turn["acts"] if "电话" in act["slot"] for value in act["values"]]
        numbers = {number for value in values for number in re.findall(r"\d[\d-]{6,}", value.replace(" ", ""))}
        yield turn["text"], [("phone", *m.span()) for number in numbers for m in re.finditer(number, turn["text"])]


def planted(folder: Path) -> Iterator[Example]:
    """People's Chinese sentences, with a made-up value or a look-alike set into each, unannounced or not."""
    rng = random.Random(0)
    for row in (row for name in ("cped-valid", "smp2017-train") for row in rows(folder, name)):
        kind, lead, value = _made_up(rng)
        at = rng.choice([0, len(row["text"]), rng.randint(0, len(row["text"]))])
        start = at + len(lead)
        yield row["text"][:at] + lead + value + row["text"][at:], [(kind, start, start + len(value))] if kind else []


def _made_up(rng: random.Random) -> tuple[str, str, str]:
    def digits(count: int) -> str:
        return "".join(rng.choices("0123456789", k=count))

    def grouped(text: str, *sizes: int) -> str:
        groups = re.fullmatch("".join(f"(.{{{size}}})" for size in sizes) + "(.+)", text).groups()
        return rng.choice([text, text, " ".join(groups), "-".join(groups), text.translate(_WIDE)])

    day = f"{rng.randint(1, 12):02}{rng.randint(1, 28):02}"
    person, card = f"330106{rng.randint(1950, 2005)}{day}{digits(3)}", "62" + digits(rng.choice([13, 16]))
    kind, leads, value = rng.choice(
        [
            ("phone", ["", "电话", "手机：", "+86"], grouped(f"1{rng.randint(3, 9)}{digits(9)}", 3, 4)),
            ("phone", ["", "座机"], f"0571{rng.choice(['-', ' ', ''])}8{digits(7)}"),
            ("id", ["", "身份证"], grouped(person + ric.calc_check_digit(person + "0"), 6, 8)),
            ("card", ["", "卡号"], grouped(card + luhn.calc_check_digit(card), 4, 4, 4)),
            ("email", ["", "邮箱"], rng.choice([f"{digits(9)}@qq.com", f"li.na{digits(2)}@163.com"])),
            ("", ["订单号", "单号：", "JD", "TB", "流水号是"], digits(rng.randint(11, 19))),
            ("", ["", "时间戳"], rng.choice([f"17{digits(8)}", f"17{digits(11)}", f"2024{day}{digits(6)}"])),
            ("", [""], rng.choice([f"2024-{day[:2]}-{day[2:]} 10:30", f"{digits(7)}.50元", f"7{digits(13)}"])),
        ]
    )
    return kind, rng.choice(leads), value


def score(name: str, examples: Iterator[Example]) -> None:
    wanted, found, masks, right = Counter[str](), Counter[str](), 0, 0
    for text, spans in examples:
        findings = find(text)
        wrong = [f for f in findings if not any(f.start < end and start < f.end for _, start, end in spans)]
        masks, right, missed = masks + len(findings), right + len(findings) - len(wrong), []
        for kind, start, end in spans:
            left_out = ((text[start : f.start], text[f.end : end]) for f in findings if f.start < end and start < f.end)
            is_found = any(all(map(_OUTSIDE_A_MASK.fullmatch, parts)) for parts in left_out)
            wanted[kind], found[kind] = wanted[kind] + 1, found[kind] + is_found
            missed += [] if is_found else [text[max(start - 30, 0) : end + 12]]
        if "--misses" in sys.argv and (missed or wrong):
            print("  missed", missed, "wrong", [text[max(f.start - 30, 0) : f.end + 12] for f in wrong])
    kinds = ", ".join(f"{kind} {found[kind]}/{wanted[kind]}" for kind in sorted(wanted))
    print(f"{name}: precision {right / masks:.1%}, recall {found.total() / wanted.total():.1%} ({kinds})")


if __name__ == "__main__":
    for source in (presidio, risawoz, planted):
        score(source.__name__, source(Path(sys.argv[1])))
