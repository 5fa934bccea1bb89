"""LexRank (Erkan and Radev, 2004), the usual baseline for long documents, as `sumy` implements it."""

from collections.abc import Sequence

from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.nlp.stemmers import Stemmer
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words

from differsum_core.text.words import WORD


class _Words:
    """In place of sumy's tokenizer, which needs a download."""

    def to_words(self, sentence: str) -> list[str]:
        return [word for word in WORD.findall(sentence) if word.isalpha()]


_summarizer = LexRankSummarizer(Stemmer("english"))
_summarizer.stop_words = get_stop_words("english")


def lexrank(sentences: Sequence[str], count: int) -> list[str]:
    """The most central sentences, in document order. Its time grows with the square of their number."""
    document = ObjectDocumentModel([Paragraph([Sentence(sentence, _Words()) for sentence in sentences])])
    return list(map(str, _summarizer(document, count)))
