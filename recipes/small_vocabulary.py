"""Cuts a multilingual tokenizer down to a lower-case vocabulary that a small encoder can afford."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from transformers import AutoTokenizer, PreTrainedTokenizerFast

WORD_START = "▁"
SPECIAL_TOKENS = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
ENGLISH_WORDS = 22_000  # the commonest stay whole, which makes English quicker to read and easier to search
RAREST_LETTER = -17.0  # the log of its chance in the source's own text
# The source saw a hundred languages, so its own chances speak for those that we have no text in.
SOURCE_WEIGHT, ENGLISH_WEIGHT = 30.0, 6.0  # against each other language's text

# Accents stay, since they tell words apart. Marks that only steer the layout go.
_NORMALIZER = normalizers.Sequence(
    [normalizers.NFKC(), normalizers.Replace(Regex(r"\p{Cf}"), ""), normalizers.Lowercase()]
)
_WORDS = pre_tokenizers.BertPreTokenizer()


def _tokenizer_of(chances: Mapping[str, float]) -> Tokenizer:
    total = sum(chances.values())
    pieces = [(piece, round(math.log(chance / total), 2)) for piece, chance in chances.items()]
    tokenizer = Tokenizer(models.Unigram([(token, 0.0) for token in SPECIAL_TOKENS.values()] + pieces, unk_id=1))
    tokenizer.normalizer = _NORMALIZER
    # Punctuation is split off first, so that the spaces round it make no difference.
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([_WORDS, pre_tokenizers.Metaspace(WORD_START)])
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.decoder = decoders.Metaspace(WORD_START)
    return tokenizer


def _words_in(text: str) -> list[str]:
    return [word for word, _ in _WORDS.pre_tokenize_str(_NORMALIZER.normalize_str(text))]


def _source_chances(source: str) -> Counter[str]:
    """The source's pieces in lower case, without those that splitting at punctuation makes impossible."""
    chances: Counter[str] = Counter()
    tokenizer = AutoTokenizer.from_pretrained(source)
    for piece, score in json.loads(tokenizer.backend_tokenizer.to_str())["model"]["vocab"]:
        words = _words_in(piece.lstrip(WORD_START))
        if len(words) == 1 and piece not in tokenizer.all_special_tokens:
            is_punctuation = len(_words_in(words[0] * 2)) == 2
            chances[WORD_START * (piece[0] == WORD_START or is_punctuation) + words[0]] += math.exp(score)  # type: ignore[assignment]
    chances[WORD_START] = max(chances.values())
    return chances


def small_tokenizer(source: str, texts: Mapping[str, Sequence[str]], size: int) -> PreTrainedTokenizerFast:
    """`source` names a model with a Unigram tokenizer, and `texts` has some sentences of each language."""
    own = _source_chances(source)
    english = Counter(word for text in texts["en"] for word in _words_in(text))
    whole = {WORD_START + word: count / english.total() for word, count in english.most_common(ENGLISH_WORDS)}
    whole = {piece: chance for piece, chance in whole.items() if piece[1:].isalpha()}
    draft = _tokenizer_of(own | Counter(whole))

    chances = {piece: SOURCE_WEIGHT * chance for piece, chance in own.items()}
    for language, sentences in texts.items():
        encodings = draft.encode_batch(sentences, add_special_tokens=False)
        counts = Counter(
            str(draft.id_to_token(id_)) for own in encodings for id_ in own.ids if id_ >= len(SPECIAL_TOKENS)
        )
        weight = (ENGLISH_WEIGHT if language == "en" else 1.0) / counts.total()
        for piece, count in counts.items():
            chances[piece] = chances.get(piece, 0) + weight * count
    letters = {piece for piece, chance in own.items() if len(piece) == 1 and math.log(chance) > RAREST_LETTER}
    kept = sorted(chances, key=lambda piece: (piece not in letters and piece not in whole, -chances[piece], piece))
    tokenizer = _tokenizer_of({piece: chances[piece] for piece in kept[: size - len(SPECIAL_TOKENS)]})
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, **SPECIAL_TOKENS)
