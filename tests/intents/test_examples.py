"""Reading labelled examples from files as people save them."""

import pytest

from turnfold.errors import InputError
from turnfold.intents import examples
from turnfold.intents.examples import read_examples

EXPECTED = [("退货, 谢谢", "refund"), ("money back", "refund"), ("where is it", "track")]
CLEAN = 'text,label\n"退货, 谢谢",refund\nmoney back,refund\nwhere is it,track\n'


@pytest.fixture
def read(tmp_path):
    def read(content, encoding=None):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_examples(path, encoding)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-16"),
        "Support export, March\n,\n" + CLEAN + ",\n\n",
        CLEAN.removeprefix("text,label\n"),
        CLEAN.replace("money back,refund", 'text,label\n "money\nback", REFUND '),
        "sep=;\nID;Intent Name;Utterances;\n1;refund;退货, 谢谢;\n2;refund;money back;\n3;track;where is it;\n",
        "意图\t文本\nrefund\t退货, 谢谢\nrefund\tmoney back\ntrack\twhere is it",
        "refund|退货, 谢谢\nrefund|money back\ntrack|where is it",
    ],
)
def test_every_spelling_of_a_file_gives_the_same_examples(read, content):
    assert read(content) == EXPECTED


def test_a_legacy_encoding_is_named_not_guessed(read):
    with pytest.raises(InputError, match="--encoding gb18030"):
        read(CLEAN.encode("gb18030"))
    assert read(CLEAN.encode("gb18030"), "gb18030") == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header found"),
        ("text,label\n", "has no examples"),
        ("said,means\nhi,greet\nhello,greet\n", "no header found"),
        (CLEAN + "hello,\n", "line 5 has no label"),
        (CLEAN + ",greet\n", "line 5 has no text"),
        (CLEAN + "well, hello,greet\n", "line 5 has more cells"),
        (CLEAN + '"hello,greet\nhi,greet\n', "line 5: .*quotation marks"),
        (CLEAN + "hello," + "x" * 201, "line 5: a label may have at most"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_missing_and_oversized_files(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="cannot read"):
        read_examples(tmp_path / "none.csv")
    monkeypatch.setattr(examples, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="larger than"):
        read(CLEAN)
