"""ROUGE as an `evaluate` metric that needs no download."""

from collections.abc import Sequence

import datasets
import evaluate
import regex
from rouge_score_rs import RougeScorer

from differsum_core.text.words import WORD

ROUGE_TYPES = ("rouge1", "rouge2", "rougeLsum")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}--\p{Common}]", regex.V1)


def _spell_other_scripts(text: str) -> str:
    """ROUGE drops letters outside a-z. Words of other scripts become numbers; Latin text is left as it is."""
    if text.isascii():
        return text
    return WORD.sub(
        lambda word: f" {word[0].casefold().encode().hex()}0 " if _OTHER_SCRIPT.search(word[0]) else word[0], text
    )


class Rouge(evaluate.Metric):
    """Stemmed ROUGE-1, -2 and -Lsum, in 0..1, for each pair. Sentences are separated by newlines."""

    def __init__(self) -> None:
        super().__init__(keep_in_memory=True)

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description=self.__doc__,
            citation="Lin (2004)",
            features=datasets.Features(predictions=text, references=text),
        )

    def _compute(
        self, predictions: Sequence[str], references: Sequence[str], measure: str = "fmeasure"
    ) -> dict[str, list[float]]:
        scorer = RougeScorer(list(ROUGE_TYPES), use_stemmer=True)
        scores = [
            scorer.score(_spell_other_scripts(reference), _spell_other_scripts(prediction))
            for prediction, reference in zip(predictions, references, strict=True)
        ]
        return {name: [getattr(score[name], measure) for score in scores] for name in ROUGE_TYPES}
