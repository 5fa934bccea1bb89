"""The LangChain and LlamaIndex classes, against those libraries."""

import pytest
from langchain_core.documents import BaseDocumentCompressor, Document
from llama_index.core import Document as Source
from llama_index.core import MockEmbedding, VectorStoreIndex
from llama_index.core.llms import MockLLM
from llama_index.core.schema import MetadataMode

from differsum.langchain import DifferSumCompressor
from differsum.llama_index import DifferSumPostprocessor

PASSAGES = ["The storm closed the bridge. A horse ran off.", "", "The market opens in winter. A doctor came."]


def quoted(text, metadata):
    return " ".join(text[place["start"] : place["end"]] for place in metadata["differsum_sentences"])


def test_langchain_documents_keep_their_ids_and_metadata(checkpoint):
    documents = [Document(text, id=str(n), metadata={"page": n}) for n, text in enumerate(PASSAGES)]
    compressor = DifferSumCompressor(model=str(checkpoint), num_sentences=3)
    kept = compressor.compress_documents(documents, "storm")
    assert isinstance(compressor, BaseDocumentCompressor)
    assert [(one.id, one.metadata["page"]) for one in kept] == [("0", 0), ("2", 2)]
    assert [one.page_content for one in kept] == [quoted(PASSAGES[int(one.id)], one.metadata) for one in kept]
    assert [(one.page_content, one.metadata) for one in documents] == [(t, {"page": n}) for n, t in enumerate(PASSAGES)]
    assert compressor.compress_documents([], "storm") == []


def test_the_budget_is_for_all_the_documents(summarize):
    compressor = DifferSumCompressor(model=summarize, max_tokens=50, count_tokens=len)
    kept = compressor.compress_documents(list(map(Document, PASSAGES)), "storm")
    assert 25 < len(" ".join(one.page_content for one in kept)) <= 50


@pytest.mark.parametrize("kind", [DifferSumCompressor, DifferSumPostprocessor])
def test_an_unknown_option_is_refused(kind):
    with pytest.raises(ValueError, match="max_token"):
        kind(max_token=5)


def test_a_llama_index_engine_gets_trimmed_nodes_and_its_index_stays_whole(summarize):
    sources = [Source(text=text, metadata={"page": number}) for number, text in enumerate(PASSAGES) if text]
    index = VectorStoreIndex(sources, embed_model=MockEmbedding(4))
    trim = DifferSumPostprocessor(model=summarize, num_sentences=1)
    (found,) = index.as_query_engine(MockLLM(), node_postprocessors=[trim]).query("storm").source_nodes
    whole = PASSAGES[found.metadata["page"]]
    assert found.get_content() == quoted(whole, found.metadata) != whole
    assert "differsum" not in found.get_content(MetadataMode.LLM) and found.score is not None
    assert [source.text for source in sources] == list(filter(None, PASSAGES))


def test_a_bundled_checkpoint_may_be_named():
    documents = [Document("Der Rat tagte am Dienstag. Die alten Schiffe werden verkauft.")]
    (kept,) = DifferSumCompressor(model="fast", num_sentences=1).compress_documents(documents, "Schiffe")
    assert kept.page_content == "Die alten Schiffe werden verkauft."
