"""Picks out what a speaker said in their own voice. Pasted code and documents are for recall, not for memory."""

import re

_DOCUMENT_TAGS = "document|doc|file|attachment|context|email|article|page|output|search_results?|tool_\\w+|source"
_PASTED = re.compile(
    rf"```.*?(?:```|\Z)|\"\"\".*?(?:\"\"\"|\Z)|<({_DOCUMENT_TAGS})s?\b[^<>\n]{{0,200}}>.*?(?:</\1s?>|\Z)|^>[^\n]*",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_TABLE_HEAD = r"^\|[^\n]{1,300}+\n\|[-:| ]{3,300}+$"
_MARKUP = re.compile(
    rf"(?<![\w*])\*\*(?!\*)|(?<!\*)\*\*(?![*\d@#])|`|^[ \t]{{0,8}}(?:[-*•]|#{{1,6}}) |{_TABLE_HEAD}", re.MULTILINE
)
_LONGEST = {True: 20_000, False: 3000}
"""In characters, for a user and for the assistant. Of a longer text, the start and the end are read."""


def own_words(text: str, by_user: bool) -> str:
    text = _PASTED.sub("\n", text)
    if len(text) > (longest := _LONGEST[by_user]):
        text = f"{text[: 2 * longest // 3].rpartition(' ')[0] or text[: 2 * longest // 3]}\n{text[-longest // 3 :]}"
    return (text if by_user else _MARKUP.sub("", text)).strip()
