"""`turnfold intents`: train, test and use a classifier for your own labels."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from turnfold.cli.terminal import progress, say, say_json
from turnfold.errors import InputError

app = typer.Typer(help="Train, test and use a classifier for your own intent labels.", no_args_is_help=True)

Data = Annotated[Path, typer.Argument(metavar="DATA.csv", help="A CSV file with a text column and a label column.")]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `intents train` wrote.")]
Encoding = Annotated[str | None, typer.Option(help="The file's encoding, if not Unicode: gb18030, cp1252...")]


@app.command()
def train(
    data: Data,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to save the model.")],
    encoder: Annotated[
        str | None, typer.Option(help="A BERT model on the hub or in a folder. By default the texts' language decides.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Train a classifier on labelled examples."""
    from turnfold.intents import training
    from turnfold.intents.examples import read_examples

    examples = read_examples(data, encoding)
    with progress() as show:
        trained = training.train(examples, out, encoder, show)
    say(f"Saved {out}: {trained.labels} labels, {trained.estimate.total} examples, {trained.size / 1e6:.1f} MB.")
    if trained.dropped:
        say(f"{trained.dropped} examples of the commonest labels were over the size limit and are not used.")
    say(f"Estimated by leaving out each example in turn:\n{trained.estimate}")


@app.command()
def test(folder: Folder, data: Data, encoding: Encoding = None) -> None:
    """Score a classifier on examples that it was not trained on."""
    from turnfold.intents import load_classifier
    from turnfold.intents.examples import label_key, read_examples
    from turnfold.intents.scoring import Score

    classifier, examples, outcomes = load_classifier(folder), read_examples(data, encoding), []
    with progress() as show:
        for done, (text, label) in enumerate(examples, 1):
            prediction = classifier.predict(text)
            outcomes.append((label, prediction.label, prediction.confident))
            show("Classifying", done, len(examples))
    score, known = Score.of(outcomes), set(map(label_key, classifier.labels))
    say(str(score))
    for (label, guess), count in score.confusions.most_common(5):
        say(f"{label} taken for {guess}: {count}")
    if unknown := sorted({label for _, label in examples if label_key(label) not in known}):
        say(f"labels that the model lacks, counted as wrong: {', '.join(unknown)}")


@app.command()
def predict(folder: Folder) -> None:
    """Read a text a line from standard input, and write a line of JSON for each."""
    from turnfold.intents import load_classifier

    classifier = load_classifier(folder)
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            prediction = classifier.predict(line.decode("utf-8-sig").strip())
        except UnicodeDecodeError as error:
            raise InputError(f"line {number} of the input is not UTF-8 text") from error
        top = [candidate._asdict() for candidate in prediction.top]
        answer = {"label": prediction.label, "confident": prediction.confident, "top": top}
        say_json(answer)
