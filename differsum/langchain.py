"""A LangChain document compressor. It needs the `langchain` extra."""

from collections.abc import Sequence

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document

from .retrieval import SENTENCES_KEY, Trimmer


class DifferSumCompressor(Trimmer, BaseDocumentCompressor):
    """Trims retrieved documents to verbatim sentences, and drops those that keep none.

    Args:
        model: `"default"`, `"fast"`, a folder, a Hub id or a pipeline.
        max_tokens: The most tokens that all the kept texts may have, joined by spaces.
        count_tokens: Takes a string and returns its number of tokens. By default, the model's tokenizer counts.
        num_sentences: Or, how many sentences to keep. With no length, only what bears on the query is kept.

    Raises:
        pydantic.ValidationError: An argument is unknown, or of the wrong type.
    """

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> Sequence[Document]:
        """Keeps the sentences that bear on a query.

        Args:
            documents: What the retriever found. They are not changed.
            query: The question or topic.
            callbacks: Not used.

        Returns:
            Trimmed copies, in the order given. Each keeps its id and metadata, and the metadata gains
            `differsum_sentences`, with each kept sentence's `start`, `end` and `score`.

        Raises:
            ValueError: The query has no words or is too long, or the options conflict.
        """
        return [
            documents[number].model_copy(
                update={"page_content": text, "metadata": documents[number].metadata | {SENTENCES_KEY: places}}
            )
            for number, text, places in self.trim([document.page_content for document in documents], query)
        ]
