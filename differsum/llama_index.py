"""A LlamaIndex node postprocessor. It needs the `llama-index` extra."""

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import MetadataMode, NodeWithScore, QueryBundle

from .retrieval import SENTENCES_KEY, Trimmer


class DifferSumPostprocessor(Trimmer, BaseNodePostprocessor):
    """Trims retrieved nodes to verbatim sentences, and drops those that keep none.

    Args:
        model: `"default"`, `"fast"`, a folder, a Hub id or a pipeline.
        max_tokens: The most tokens that all the kept texts may have, joined by spaces.
        count_tokens: Takes a string and returns its number of tokens. By default, the model's tokenizer counts.
        num_sentences: Or, how many sentences to keep. With no length, only what bears on the query is kept.

    Raises:
        pydantic.ValidationError: An argument is unknown, or of the wrong type.
    """

    @classmethod
    def class_name(cls) -> str:
        return "DifferSumPostprocessor"

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        texts = [found.node.get_content(MetadataMode.NONE) for found in nodes]
        kept = []
        for number, text, places in self.trim(texts, query_bundle.query_str if query_bundle else None):
            node = nodes[number].node.model_copy(deep=True)  # the original belongs to the index
            node.set_content(text)
            node.metadata[SENTENCES_KEY] = places
            node.excluded_llm_metadata_keys.append(SENTENCES_KEY)
            node.excluded_embed_metadata_keys.append(SENTENCES_KEY)
            kept.append(NodeWithScore(node=node, score=nodes[number].score))
        return kept
