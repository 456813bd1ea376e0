"""Lays out a view for a person: its size, what became of each message and why, and the memory itself."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.table import Column, Table
from rich.text import Text
from rich.tree import Tree

from turnfold.cli.history import History
from turnfold.cli.terminal import escaped
from turnfold.messages import Message
from turnfold.pipeline.stateless import conversation_of
from turnfold.policy import Policy
from turnfold.records import Report, View
from turnfold.summarize.topics import Topic, topic_tree
from turnfold.text.blocks import split_heading
from turnfold.text.sentences import one_line

_WIDEST = 110
_BAR = 44
_TOPICS_SHOWN = 12
_PREVIEW_CHARACTERS = 300
_FORMATS = {"chat": "OpenAI Chat Completions", "responses": "OpenAI Responses", "anthropic": "Anthropic Messages"}
_FATES = {
    "prompt": ("kept", "green", "the system prompt is never changed"),
    "fits": ("kept", "green", "all of it fits the budget"),
    "held": ("kept", "green", "the request that the agent is working on"),
    "tail": ("kept", "green", "recent, so word for word"),
    "folded": ("folded", "cyan", "older: memory stands for them, and they can be recalled"),
    "excerpted": ("excerpted", "yellow", "too large to show whole"),
    "repaired": ("repaired", "yellow", "a call without its result, or a result without its call"),
}


def show(name: str, history: History, view: View, policy: Policy) -> None:
    report = view.report
    borrowed = conversation_of(history.messages, format=history.format, policy=policy, system=history.system)
    with borrowed as (conversation, head):
        messages, count = [*head, *conversation.log.messages], conversation.codec.count
        outside = conversation.codec.overhead(history.system, history.tools) if history.system or history.tools else 0
        topics = topic_tree(conversation.facts(), messages[-1].turn if messages else 0)
    about = f"{len(messages):,} messages, {messages[-1].turn if messages else 0:,} turns, {_FORMATS[report.format]}"
    sections: list[RenderableType] = [
        Text.assemble((escaped(name), "bold"), (f"  {about}", "dim")),
        _sizes(report),
        _fates(report, messages, len(head), history, outside, count(report.memory)),
    ]
    if report.memory:
        sections.append(_panel(_memory(report.memory), "Memory, sent in place of the folded messages", "cyan"))
    if report.recalled:
        sections.append(_panel(_recalled(report), "Recalled, and sent beside the message that asked", "magenta"))
    if report.dropped_rules:
        sections.append(_panel(Text(escaped("\n".join(report.dropped_rules))), "Rules that found no room", "red"))
    if report.step_down:
        sections.append(Text(f"Stepped down to level {report.step_down}: {escaped(report.step_down_reason)}", "red"))
    if report.folded:
        newest = Text(escaped(one_line(messages[-1].whole_text, _PREVIEW_CHARACTERS)))
        sections.append(_panel(newest, f"Newest message, from the {messages[-1].role}", "green"))
    if topics:
        sections.append(_panel(_topics(topics), "Topics, for you: not sent to the model", "blue"))
    print_sections([*sections, Text("With `compress` in place of `explain`, you get the messages to send.", "dim")])


def print_sections(sections: Sequence[RenderableType]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    for section in sections:
        console.print()
        console.print(section, width=min(console.width, _WIDEST))


def _sizes(report: Report) -> Table:
    most = max(report.tokens_before, report.tokens_after)
    saved = 1 - report.tokens_after / report.tokens_before
    verdict = f"{abs(saved):.0%} {'less' if saved > 0 else 'more'}" if saved else "unchanged"
    table = Table.grid(padding=(0, 2))
    for justify in ("left", "right", "left"):
        table.add_column(justify=justify)
    for label, tokens, colour, note in (
        ("Before", report.tokens_before, "bright_black", ""),
        ("After", report.tokens_after, "green", f" {verdict}, for a budget of {report.budget:,}"),
    ):
        bar = "█" * max(round(_BAR * tokens / most), 1)
        table.add_row(label, Text(f"{tokens:,} tokens", "bold"), Text.assemble((bar, colour), note))
    return table


def _fates(report: Report, messages: list[Message], prompts: int, history: History, outside: int, memory: int) -> Table:
    table = Table("Messages", "Tokens", "What", "Why", box=None, pad_edge=False, header_style="dim")
    table.columns[1].justify = "right"
    if outside:
        given = [name for name, part in (("system prompt", history.system), ("tool schemas", history.tools)) if part]
        table.add_row("-", f"{outside:,}", Text("counted", "green"), f"the request's {' and '.join(given)}")
    first = 0
    for fate, run in groupby(_fate_of_each(report, len(messages), prompts)):
        end, (what, colour, why) = first + len(list(run)), _FATES[fate]
        places = f"{first}" if end == first + 1 else f"{first}-{end - 1}"
        table.add_row(places, f"{sum(message.tokens for message in messages[first:end]):,}", Text(what, colour), why)
        first = end
    if memory:
        table.add_row("-", f"{memory:,}", Text("added", "cyan"), "the memory below")
    return table


def _fate_of_each(report: Report, length: int, prompts: int) -> Iterator[str]:
    special = {report.held: "held"} | dict.fromkeys(report.excerpted, "excerpted")
    special |= dict.fromkeys(report.repaired, "repaired")
    usual = "tail" if report.tokens_before > report.budget or report.folded else "fits"
    for at in range(length):
        yield "prompt" if at < prompts else special.get(at, "folded" if at in report.folded else usual)


def _memory(memory: str) -> Group:
    """The headings get a column of their own, so that each section stands out however its lines wrap."""
    opening, *body, closing = escaped(memory).split("\n")
    table = Table.grid(Column(style="bold cyan", no_wrap=True), Column(overflow="fold"), padding=(0, 1))
    for line in body:
        rest = split_heading(line)[1]
        table.add_row(Text(line.removesuffix(rest).strip()), Text(rest))
    return Group(Text(opening, "dim"), table, Text(closing, "dim"))


def _topics(topics: Sequence[Topic]) -> Tree:
    def grow(parent: Tree, topic: Topic) -> None:
        turns = "-".join(map(str, dict.fromkeys((topic.first_turn, topic.last_turn))))
        dates = " to ".join(dict.fromkeys((topic.first_date, topic.last_date)))
        about = ", ".join(filter(None, [f"turn{'s' * ('-' in turns)} {turns}", dates, topic.status]))
        branch = parent.add(Text.assemble(escaped(topic.title), (f"  {about}", "dim")))
        for child in topic.children:
            grow(branch, child)

    earlier = len(topics) - _TOPICS_SHOWN
    tree = Tree(Text(f"{earlier:,} earlier topics, then", "dim"), hide_root=earlier <= 0, guide_style="dim")
    for topic in topics[-_TOPICS_SHOWN:]:
        grow(tree, topic)
    return tree


def _recalled(report: Report) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for passage in report.recalled:
        origin = f"turn {passage.turn}, {passage.source[:24]}{', since replaced' if passage.replaced else ''}"
        table.add_row(Text(escaped(origin)), Text(escaped(passage.text)))
    return table


def _panel(content: RenderableType, title: str, colour: str) -> Panel:
    return Panel(content, title=Text(title, "bold"), title_align="left", border_style=colour)
