"""ROUGE as an `evaluate` metric that needs no download."""

import unicodedata
from collections.abc import Sequence

import datasets
import evaluate
from rouge_score_rs import RougeScorer

from differsum_core.text.language import COMMON_WORDS, language_of
from differsum_core.text.words import WORD

ROUGE_TYPES = ("rouge1", "rouge2", "rougeLsum")


def _is_english(text: str) -> bool:
    words = WORD.findall(text.casefold())
    foreign, common = sum(not word.isascii() for word in words), sum(word in COMMON_WORDS["en"] for word in words)
    return not foreign or (language_of(text) == "en" and foreign <= max(common, 0.05 * len(words)))


def _as_scored(reference: str, prediction: str) -> tuple[str, str]:
    """The scorer drops letters outside a-z, and stems as English. So in other text, each word is given as a number."""
    if (both := f"{reference}\n{prediction}").isascii() or _is_english(unicodedata.normalize("NFC", both)):
        return reference, prediction
    numbers: dict[str, int] = {}

    def numbered(text: str) -> str:
        lines = unicodedata.normalize("NFKC", text).casefold().split("\n")
        return "\n".join(
            " ".join(str(numbers.setdefault(word, len(numbers))) for word in WORD.findall(line)) for line in lines
        )

    return numbered(reference), numbered(prediction)


class Rouge(evaluate.Metric):
    """ROUGE-1, -2 and -Lsum, in 0..1, for each pair, stemmed if English. Sentences are separated by newlines."""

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
            scorer.score(*_as_scored(reference, prediction))
            for prediction, reference in zip(predictions, references, strict=True)
        ]
        return {name: [getattr(score[name], measure) for score in scores] for name in ROUGE_TYPES}
