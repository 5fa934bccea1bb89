"""Awkward text, for property-based tests."""

from hypothesis import strategies as st
from tiny import WORDS

_FRAGMENTS = [
    *WORDS,
    *("The", "It", "Ms.", "U.S.", "3.5", "1.", "don't", "[SEP]", "[CLS]", "<pad>", "e\u0301", "👩‍👩‍👧", "\ud83d"),
    *("今天很好。", "यह है।", "ภาษาไทย", "Привет", "İ", "ﬁ", "\u200b", "\ufeff", "\x00", "\x1c", "\xa0", "\u2028"),
    *(". ", ". ", ". ", "? ", "! ", "...", ", ", '"', "“", "”", "(", ")", "- ", "# ", "> ", "\n", "\n\n", "\r\n", "\t"),
]
_pieces = st.tuples(st.sampled_from(_FRAGMENTS), st.sampled_from(["", " ", " "])).map("".join)
awkward_text = st.one_of(
    st.lists(_pieces, min_size=15, max_size=90).map("".join),
    st.lists(_pieces, max_size=6).map("".join),
    st.text(st.characters(exclude_categories=[]), max_size=60),
)
sentence_lists = st.lists(
    st.lists(st.sampled_from(WORDS[:5]), min_size=1, max_size=7).map(lambda words: " ".join(words).capitalize() + "."),
    min_size=1,
    max_size=25,
)
