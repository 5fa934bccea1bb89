"""A LangChain document compressor. It needs the `langchain` extra."""

from collections.abc import Sequence

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document

from .retrieval import SENTENCES_KEY, Trimmer


class DifferSumCompressor(Trimmer, BaseDocumentCompressor):
    """Trims retrieved documents to verbatim sentences, and drops those that keep none. `Trimmer` has the options."""

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> Sequence[Document]:
        """Copies, in the order given. Each keeps its id and metadata, and gains its sentences' offsets."""
        return [
            documents[number].model_copy(
                update={"page_content": text, "metadata": documents[number].metadata | {SENTENCES_KEY: places}}
            )
            for number, text, places in self.trim([document.page_content for document in documents], query)
        ]
