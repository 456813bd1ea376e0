"""Measures summaries. Each command prints what docs/summaries.md quotes.

python -m benchmarks.summaries models CASES.jsonl --limit 8    each engine, on the same labelled conversations
python -m benchmarks.summaries planted                         how many planted errors the check drops
"""

import argparse
import json
import time
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from statistics import fmean, median
from unittest.mock import patch

from helpers import planted as sets

from benchmarks.timing import alone
from turnfold import Memory, Policy
from turnfold.cli.history import read_values
from turnfold.evaluation.cases import Budget, Case
from turnfold.evaluation.fidelity import BertScore
from turnfold.evaluation.methods import Prompt
from turnfold.evaluation.replay import Tally
from turnfold.evaluation.run import peak_memory
from turnfold.summarize.engine import Engine
from turnfold.summarize.support import Evidence

ENGINES = {
    "built-in": {},
    "t5": {"small_model": "google-t5/t5-small"},
    "bart": {"large_model": "facebook/bart-large-cnn"},
    "llm": {"llm_model": "SmolLM2-135M-Instruct"},
}
SCALES = (1, 2)


def models(arguments: argparse.Namespace) -> None:
    cases, score = [value for _, value in islice(read_values(arguments.cases), arguments.limit)], None
    results = []
    for engine in arguments.engines:
        # A process for each, so that its peak memory is its own.
        results.append(alone(measure, engine, cases))
    for row, pairs in results:
        score = score or BertScore()
        print(json.dumps(row | {"bertscore": round(fmean(score(*pair) for pair in pairs), 4)}), flush=True)


def measure(engine: str, cases: list[dict]) -> tuple[dict, list]:
    seconds, pairs, shown, written = [], [], [], 0
    tallies, real_round = {scale: Tally() for scale in SCALES}, Engine.round

    def timed(call, *given):
        started = time.perf_counter()
        result = call(*given)
        seconds.append(time.perf_counter() - started)
        return result

    with ExitStack() as stack:
        settings = ENGINES[engine] | {"mask": False, "step_down": False, "summary_timeout": 300}
        if engine == "llm":
            from llama import llama_server

            settings["llm_url"] = stack.enter_context(llama_server())
        memory = stack.enter_context(Memory(policy=(policy := Policy(**settings))))
        stack.enter_context(patch.object(Engine, "round", lambda *given: timed(real_round, *given)))
        for at, labelled in enumerate(cases):
            case = Case(str(at), labelled["messages"], policy, probes=labelled["probes"][-1:])
            session, given = memory.session(case.name), case.history(case.probes[0])
            session.add(given)
            memory.wait_for_summaries()
            summary = timed(session.summary) if engine == "built-in" else session.summary()
            written += sum(bool(point.model) for point in summary.points)
            for scale, tally in tallies.items():
                view = session.context(Budget(scale=scale).of(case.probes))
                tally.probe(case, lambda *_, view=view: Prompt(view, 0), Budget(scale=scale))
                shown.append(any(point.model and point.text in view.report.memory for point in summary.points))
                if scale == 1:
                    pairs.append((Prompt(view, 0).texts(case), Prompt(given, 0).texts(case)))
    row = {"engine": engine, "rounds": len(seconds), "median_ms": round(1000 * median(seconds), 1)}
    row["peak_mb"] = peak_memory(with_children=engine != "built-in") // 2**20
    row |= {f"completeness_x{scale}": round(100 * fmean(tally.shares), 1) for scale, tally in tallies.items()}
    return row | {"sentences_kept": written, "views_with_summary": f"{sum(shown)}/{len(shown)}"}, pairs


def planted(_: argparse.Namespace) -> None:
    for name, cases in (("development", sets.DEVELOPMENT), ("later", sets.LATER)):
        summaries = list(sets.planted(cases))
        dropped = [not Evidence(each.lines).source_of(each.false) for each in summaries]
        kept = {true: bool(Evidence(each.lines).source_of(true)) for each in summaries for true in each.true}
        print(f"{name}: {sum(dropped)} of {len(dropped)} errors dropped, {sum(kept.values())} of {len(kept)} true kept")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for command in (planted, models):
        (own := commands.add_parser(command.__name__)).set_defaults(run=command)
    own.add_argument("cases", type=Path)
    own.add_argument("--limit", type=int, default=8)
    own.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES))
    parsed = parser.parse_args()
    parsed.run(parsed)
