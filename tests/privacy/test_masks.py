import json
import random

import pytest
from helpers.histories import output
from helpers.providers import text_of

from turnfold import InputError
from turnfold.privacy import Masker, for_log, mask_request, strike_secrets
from turnfold.privacy.credentials import secret_words

PERSONAL = [
    ("电话{}请回拨", "13800138000"),
    ("找我 {} 就行", "138 0013 8000"),
    ("号码换成{}了", "１３９１２３４５６７８"),
    ("加我vx{}", "13912345678"),
    ("+86{}", "13912345678"),
    ("0086-{}", "139-1234-5678"),
    ("张三,{},杭州市文三路1号", "13912345678"),
    ("1.{}", "13912345678"),
    ("文三路100号 310000 {}", "13912345678"),
    ("订单号JD20240801123456，电话{}", "13912345678"),
    ("座机{}转802", "010-62345678"),
    ("身份证{}。", "11010519491231002x"),
    ("{}", "110105 19491231 002X"),
    ("卡号{}工行", "6222 0212 3456 7890 123"),
    ("转到{}", "6222021234567890123"),
    ("Card {} 12 27", "4111 1111 1111 1111"),
    ("邮箱{}谢谢", "Wang.Lei+1@example.com.cn"),
    ("Reach me on {}.", "(415) 555-2671"),
    ("It's 1-{}.", "415-555-2671"),
    ("my phone number is {}", "4155552671"),
    ("Try +44 {} after six", "20 7946 0958"),
    ("{} is my SSN", "536-90-4399"),
    ("Use {}, exp 12/27", "5555555555554444"),
    ("Pay into {} today", "GB82 WEST 1234 5698 7654 32"),
    ("Write to <{}>.", "o'neil@example.org"),
    ("https://example.com/?phone={}&x=1", "13912345678"),
    ("contact_{}", "13912345678"),
]
IMPERSONAL = [
    "订单号13800138000",
    "JD20240801123456 TB13800138000123",
    "order #123-456-7890",
    "快递单号 4111111111111111",
    "时间戳1700000000000，1700000000",
    "the call started at 1700000000",
    "call me on 2024-08-01 12:30",
    "call 192.168.100.200:8080",
    "x = 0.13800138000 + 13800138000.5",
    "commit a13800138000f, 0x13800138000",
    "550e8400-e29b-41d4-a716-138001380001",
    "git@github.com:a/b.git icon@2x.png react@18.2.0 @app.route",
    "postgres://app:pw@db.example.com/x",
    "@@ -1380,13 +1380,15 @@",
    "4021 5310 2250 6120 3344 4410 5120 6001 2290",
    "ISBN 978-0-13-468599-1 costs $13800138000",
]


@pytest.fixture
def masker():
    return Masker(b"key")


@pytest.mark.parametrize(("frame", "value"), PERSONAL)
def test_a_personal_value_is_masked_and_restored(masker, frame, value):
    text = frame.format(value)
    masked = masker.mask(text)
    assert list(masker.values.values()) == [value]
    assert masked == frame.format(*masker.values)
    assert masker.restore(masked) == text
    assert masker.mask(masked) == masked


@pytest.mark.parametrize("text", IMPERSONAL)
def test_order_numbers_timestamps_and_code_are_left_alone(masker, text):
    assert masker.mask(text) == text


def test_numbers_with_one_hint_keep_their_own_handles(masker):
    one, two = "13811118000", "13822228000"
    first, second = masker.mask(f"{one} {two}").split()
    assert first != second
    assert first.split("#")[0] == second.split("#")[0] == "138****8000"
    assert Masker(b"key").mask(f"{two}和138 1111 8000") == f"{second}和{first}"
    assert masker.restore(f"{second}/{first}") == f"{two}/{one}"


def test_a_handle_is_useless_under_another_key(masker):
    masked, stranger = masker.mask("13800138000"), Masker(b"other")
    assert stranger.mask("13800138000") != masked
    assert stranger.restore(masked) == masked


@pytest.mark.parametrize("ascii_only", [True, False])
def test_json_stays_valid(masker, ascii_only):
    data = {
        "to": 13800138000,
        "n": [-13900139000, 5],
        "note": '他说"电话13700137000"\nann@example.com\\',
        "a@example.com": 1,
    }
    masked = masker.mask(json.dumps(data, ensure_ascii=ascii_only))
    assert not any(value in masked for value in ("13800138000", "13700137000", "ann@", "a@example"))
    assert json.loads(masker.restore(masked)) == data | {"to": "13800138000", "n": ["-13900139000", 5]}


@pytest.mark.parametrize("format", ["chat", "responses", "anthropic"])
def test_calls_and_results_are_masked_and_reasoning_is_not(masker, format):
    step = output(
        format, 1, "I'll ring 13800138000", [("sms", {"to": 13800138000}, "13800138000 ok")], thought="13900139000"
    )
    masked = text_of([masker.mask_message(message) for message in step])
    assert masked.count("138****8000#") == 3
    assert "13800138000" not in masked
    assert "13900139000" in masked


def test_a_number_that_is_introduced_once_is_masked_everywhere(masker):
    assert "5551234" not in masker.mask("Is it 5551234? Yes, the phone is 5551234") + masker.mask("5551234 it is")


def test_text_inside_search_results_and_documents_is_masked(masker):
    text = [{"type": "text", "text": "Ring 13800138000"}]
    found = {"type": "tool_result", "tool_use_id": "a", "content": [{"type": "search_result", "content": text}]}
    message = {"role": "user", "content": [found, {"type": "document", "source": {"type": "content", "content": text}}]}
    assert text_of([masker.mask_message(message)]).count("138****8000#") == 2
    assert text[0]["text"] == "Ring 13800138000"


def test_a_restored_reply_masks_to_the_bytes_that_the_model_wrote(masker):
    for frame, value in PERSONAL:
        masker.mask(frame.format(value))
    masker.mask("phone: 555 1234")
    rng, glue = (
        random.Random(5),
        [" ", ", ", "。", "\n", "和", " (", ") ", ". Order ", " 2 items ", "**", "/", " or +1 ", ": "],
    )
    for _ in range(500):
        reply = "".join(rng.choice(glue) + rng.choice(list(masker.values)) for _ in range(3)) + rng.choice(glue)
        assert "#" not in masker.restore(reply)
        assert masker.mask(masker.restore(reply)) == reply


def test_a_stream_is_restored_however_it_is_cut(masker):
    text = "Call 13800138000, 138 times, or mail ann@example.com; a*b 13800138000"
    masked, rng = masker.mask(text), random.Random(2)
    for _ in range(200):
        cuts, stream = sorted(rng.sample(range(len(masked)), rng.randint(0, 40))), masker.stream()
        chunks = [masked[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        assert "".join(map(stream.feed, chunks)) + stream.flush() == text


def test_a_stream_holds_back_only_what_may_be_a_mask(masker):
    masker.mask("13800138000")
    stream = masker.stream()
    assert [stream.feed("Hello 25"), stream.feed(" 138*"), stream.flush()] == ["Hello 25", " ", "138*"]


def test_a_request_restores_only_its_own_values():
    opening = [{"role": "user", "content": "hello"}, {"role": "assistant", "content": "hi"}]
    theirs = mask_request([*opening, {"role": "user", "content": "13800138000"}], system="Mail ann@example.com")
    assert theirs.masker.restore(theirs.system) == "Mail ann@example.com" != theirs.system
    mask = theirs.messages[-1]["content"]
    mine = mask_request([*opening, {"role": "user", "content": mask}], system="Mail ann@example.com")
    assert mine.masker.restore(mask) == mask


def test_a_request_that_goes_back_keeps_the_work_and_the_values_of_what_it_shares_and_no_more():
    history = [{"role": "user", "content": text} for text in ("a", "b", "13800138000", "c", "13912345678")]
    whole = mask_request(history)
    for edited in ([*history[:4], {"role": "user", "content": "d"}], history[:3]):
        again = mask_request(edited)
        assert again.messages[2] is whole.messages[2]
        assert (len(again.messages), list(again.masker.values.values())) == (len(edited), ["13800138000"])


def test_a_request_sees_an_edit_made_in_place():
    history = [{"role": "user", "content": text} for text in ("a", "b", "c")]
    mask_request(history)
    history[2]["content"] = "13800138000"
    assert mask_request(history).messages[2]["content"].startswith("138****8000#")
    with pytest.raises(InputError, match="message 3"):
        mask_request([*history, {"role": "robot", "content": "hello", "name": "x"}])


@pytest.mark.parametrize(
    ("frame", "secret"),
    [
        ("My password is {}. Thanks", "correct horse battery"),
        ("wifi密码是{}，别告诉别人", "abc12345"),
        ("export OPENAI_API_KEY={}", "notreal"),
        ('{{"dbPassword": "{}", "host": "db"}}', "opensesame"),
        ("{} is my password", "hunter2"),
        ("Password:\n{}", "hunter2"),
        ("use {} for now", "sk-proj-a1b2c3d4e5f6g7h8"),
        ("Authorization: Bearer {}", "abcdefgh.ijkl"),
        ("redis://app:{}@cache:6379", "opensesame"),
        ("验证码{}", "493021"),
    ],
)
def test_secrets_never_reach_a_log(frame, secret):
    assert secret not in for_log(frame.format(secret))


def test_talk_about_secrets_is_kept():
    for text in (
        "I forgot my password, can you help?",
        "Never ask for my password",
        "我忘记密码了",
        "Use a token bucket.",
    ):
        assert strike_secrets(text) == text
    assert for_log("电话13800138000 a@example.com") == "电话[phone] [email]"


def test_a_bare_answer_is_a_secret_if_one_was_asked_for():
    assert secret_words("it is hunter2", "What is your password?") == ["hunter2"]
    assert secret_words("it is hunter2", "What is your user name?") == []
