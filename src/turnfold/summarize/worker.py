"""The process that holds one transformers model: a JSON string a line in, a JSON object a line out."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout

from turnfold.container import thread_limit

_LONGEST_INPUT = 1024
_OUTPUT_TOKENS = 80


def load(name: str) -> Callable[[str], str]:
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    # Half of the cores stay with the process that serves requests.
    torch.set_num_threads(max(thread_limit() // 2, 1))
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForSeq2SeqLM.from_pretrained(name)
    prefix = "summarize: " if model.config.model_type == "t5" else ""

    def summarize(text: str) -> str:
        given = tokenizer(prefix + text, return_tensors="pt", truncation=True, max_length=_LONGEST_INPUT)
        options = {"num_beams": 1, "min_length": 0, "no_repeat_ngram_size": 3, "do_sample": False}
        tokens = model.generate(**given, max_new_tokens=_OUTPUT_TOKENS, **options)[0]
        # T5 sets a space before each full stop.
        summary = str(tokenizer.decode(tokens, skip_special_tokens=True)).replace(" .", ".")
        return summary[: summary.rfind(".") + 1] if len(tokens) >= _OUTPUT_TOKENS else summary

    return summarize


def main(name: str) -> None:
    replies = sys.stdout
    with redirect_stdout(sys.stderr):
        try:
            summarize = load(name)
        except Exception as error:
            print(json.dumps({"error": " ".join(str(error).split())[:300]}), file=replies, flush=True)
            return
        for line in sys.stdin:
            text = json.loads(line)
            print(json.dumps({"text": summarize(text) if text else ""}), file=replies, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
