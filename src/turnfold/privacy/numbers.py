"""Tells whether some groups of digits are a phone number, a national id or a bank card."""

import re
from typing import Literal

import phonenumbers
from stdnum import iban, luhn
from stdnum.us import ssn

from turnfold.privacy.cues import Cue

Kind = Literal["phone", "id", "card", "email"]

FEWEST_DIGITS, MOST_DIGITS = 7, 19

_CHINESE_MOBILE = re.compile(
    r"1[3-9]\d(?:\d{8}|[ .-]{0,3}\d{4}[ .-]{0,3}\d{4}|\d[ -]\d{3}[ -]?\d{4}|[ -]\d{3}[ -]\d{5}|\d[ -]\d{4}[ -]\d{3})"
)
_CHINESE_LANDLINE = re.compile(
    r"(?:\(0[1-9]\d{1,2}\) ?|0[1-9]\d{1,2}[ -])[2-9]\d{2,3}[ -]?\d{4}|0(?:10|2\d|[3-9]\d\d)[2-9]\d{6,7}"
)
_AMERICAN_PHONE = re.compile(r"\(\d{3}\)[ -]?\d{3}[ .-]?\d{4}|\d{3}([.-])\d{3}\1\d{4}")
_GROUPED_PHONE = re.compile(r"\(\d{2,4}\) ?\d{3,5}[ -]\d{3,4}|0\d{1,4}([ .-])\d{2,4}(?:\1\d{2,4}){1,3}|0\d{4} \d{6}")
_SOCIAL_SECURITY = re.compile(r"\d{3}-\d\d-\d{4}")
_BIRTHDAY = r"(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_CHINESE_ID = re.compile(
    rf"(?:1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]|71|8[1-3])\d{{4}}(?:19|20)\d\d{_BIRTHDAY}\d{{3}}[\dX]"
)
_CARD_LAYOUT = re.compile(
    r"\d{12,19}|\d{4}([ -])\d{4}\1\d{4}(?:\1\d{1,7}|\1\d{4}\1\d{1,3})?|\d{4}([ -])\d{6}\2\d{4,5}|\d{6} \d{13}"
)
_ISSUED_CARD = re.compile(r"4\d{15}|(?:5[0-8]|2[2-7]|35|6\d)\d{14}|3[47]\d{13}|3[068]\d{12}|62\d{15,17}")
_DATE_OR_ADDRESS = re.compile(
    r"(?:19|20)\d\d([.-]?)[01]?\d\1[0-3]?\d(?: .*)?|[0-3]?\d([.-])[0-3]?\d\2(?:19|20)\d\d(?: .*)?"
    r"|\d{1,3}(?:\.\d{1,3}){3}|\d+\.\d+|(?:19|20)\d\d ?- ?(?:19|20)\d\d"
)
_CLOCK_TIME = re.compile(r"1[4-9]\d{8}(?:\d{3})?")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]")


def bare(spelled: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", spelled).upper()


def is_iban(spelled: str) -> bool:
    return bool(iban.is_valid(spelled, check_country=False))


def by_shape(spelled: str, cue: Cue) -> Kind | None:
    """What the number is, if its own shape tells."""
    digits = bare(spelled)
    if _CHINESE_ID.fullmatch(digits):
        return None if cue == "other" else "id"
    if _SOCIAL_SECURITY.fullmatch(spelled) and cue in ("", "id", "card") and ssn.is_valid(spelled):
        return "id"
    if cue == "other":
        return None
    if _CHINESE_MOBILE.fullmatch(spelled) or _CHINESE_LANDLINE.fullmatch(spelled) or _AMERICAN_PHONE.fullmatch(spelled):
        return "phone"
    return "card" if spelled.isdigit() and _ISSUED_CARD.fullmatch(digits) and luhn.is_valid(digits) else None


def is_grouped_card(spelled: str) -> bool:
    """For a stretch of a short run, such as a card with its expiry date after it."""
    return _looks_like_a_card(spelled) and bool(luhn.is_valid(bare(spelled)))


def _looks_like_a_card(spelled: str) -> bool:
    return bool(_CARD_LAYOUT.fullmatch(spelled) and _ISSUED_CARD.fullmatch(bare(spelled)))


def by_context(spelled: str, cue: Cue) -> Kind | None:
    """What a whole run of groups is, going by the words beside it or by a looser shape."""
    digits = bare(spelled)
    if cue == "id" and len(digits) in (9, 15, 18):
        return "id"
    if cue == "other" or not digits.isdigit() or _DATE_OR_ADDRESS.fullmatch(spelled):
        return None
    if cue == "card" and _CARD_LAYOUT.fullmatch(spelled) and (len(digits) >= 16 or luhn.is_valid(digits)):
        return "card"
    # People mistype a digit, and little but a card is written in fours or has UnionPay's 19 digits.
    if _looks_like_a_card(spelled) and (not spelled.isdigit() or len(digits) == MOST_DIGITS):
        return "card"
    if cue == "phone" and len(digits) <= 12 and not _CLOCK_TIME.fullmatch(spelled):
        return "phone"
    return "phone" if 9 <= len(digits) <= 11 and _GROUPED_PHONE.fullmatch(spelled) else None


def country_code_length(spelled: str) -> int:
    """For what follows a plus sign: how many of its digits are the country's code; 0 if it is no phone number."""
    digits = bare(spelled)
    if not digits.isdigit() or re.fullmatch(r"\d+\.\d+", spelled):
        return 0
    try:
        number = phonenumbers.parse(f"+{digits}")
    except phonenumbers.NumberParseException:
        return 0
    is_whole = phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
    return len(str(number.country_code)) if is_whole else 0
