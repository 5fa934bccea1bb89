"""Which language a text is in, as far as splitting its sentences and choosing a checkpoint need to know."""

from collections import Counter

import regex

from differsum_core.text.words import WORD

# The commonest words, and those that most often open a sentence.
COMMON_WORDS = {
    language: frozenset(words.split())
    for language, words in {
        "en": "the of and to in is that it for was with as on be are this we you have not a i at by an he she they no",
        "de": "der die das und ist nicht ein eine mit von den zu sich auf für im dem er sie es wir ich hat am nach "
        "auch aber dann diese dieser dies da bei wenn als doch so in an um danach dort damit wie was",
        "fr": "le la les des et est une un dans pour que qui du pas sur au avec il elle nous de en à ce a",
        "es": "el la los las que y en una un por con para del es se su al como más pero de no lo a",
        "it": "il la di che e è per una un non con del della sono gli le si nel alla anche in a i",
        "pt": "o os as que e em uma um para com não do da dos das é no na se por de a ao mais",
        "ca": "el la els les que i en una un per amb del és es al com més però de no a",
        "nl": "de het een en van is dat niet op te zijn voor met die ook er aan wordt in",
        "da": "og i at det er en til på som af med for ikke den har der av et jeg och att är",
        "fi": "ja on ei että se hän oli ovat mutta kun myös tai joka kuin mukaan tämä sen",
        "pl": "i w nie na się z do że jest to o jak ale po od przez dla oraz a",
        "sk": "a v se sa na je že s z o do to jako ako pro pre ale který ktorý jsou sú",  # and Czech
        "tr": "ve bir bu için ile da de olarak çok daha olan gibi ama en o ancak sonra",
        "ru": "и в не на что с по как это он она из к но для был от у о",
        "uk": "і в не на що з до як це він вона та у але для був від про є",
        "bg": "и в не на че с по като това той тя от за да се е са ще",
    }.items()
}
_ALL_COMMON = frozenset().union(*COMMON_WORDS.values())
_SCRIPTS = {
    "ja": "Hiragana",
    "zh": "Han",
    "ar": "Arabic",
    "hi": "Devanagari",
    "bn": "Bengali",
    "gu": "Gujarati",
    "pa": "Gurmukhi",
    "ta": "Tamil",
    "te": "Telugu",
    "kn": "Kannada",
    "ml": "Malayalam",
    "el": "Greek",
    "hy": "Armenian",
    "am": "Ethiopic",
    "my": "Myanmar",
}
_SCRIPT_RUN = regex.compile("|".join(rf"(?P<{language}>\p{{{script}}}{{2,}})" for language, script in _SCRIPTS.items()))
_SAMPLE = 1000  # characters, at each of three places
_MOST_FOREIGN, _FEWEST_COMMON = 0.25, 0.05  # in English: shares of words with other letters, and of its commonest
_ENOUGH_WORDS = 60  # to judge by the second


def _sample_of(text: str) -> str:
    third = max(len(text) // 3, _SAMPLE)
    return " ".join(text[start : start + _SAMPLE] for start in range(0, len(text), third))


def is_english(text: str) -> bool:
    """True unless the text shows otherwise, which a very short one in Latin letters may not."""
    words = [word for word in WORD.findall(_sample_of(text).lower()) if not word.isdigit()]
    common = sum(word in COMMON_WORDS["en"] for word in words)
    if sum(not word.isascii() for word in words) > max(_MOST_FOREIGN * len(words), common):
        return False
    return (len(words) < _ENOUGH_WORDS or common >= _FEWEST_COMMON * len(words)) and language_of(text) == "en"


def language_of(text: str) -> str:
    """A code that `sentencex` knows. English, unless another language has clearly more evidence."""
    sample = _sample_of(text)
    words = Counter(sample.lower().split())
    found = _ALL_COMMON & words.keys()
    votes = Counter(
        {code: sum(map(words.__getitem__, common.intersection(found))) for code, common in COMMON_WORDS.items()}
    )
    if not sample.isascii():
        unusual = " ".join(word for word in sample.split() if not word.isascii())
        votes.update(str(run.lastgroup) for run in _SCRIPT_RUN.finditer(unusual))
    best, count = votes.most_common(1)[0]
    return best if count > votes["en"] + 1 else "en"
