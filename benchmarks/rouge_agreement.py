"""Our ROUGE beside `rouge_score` and ROUGE-1.5.5, on the Lead-3 summaries of a corpus's validation split.

    python benchmarks/rouge_agreement.py CORPUS

ROUGE-1.5.5 needs Perl with XML::Parser (on Debian, libxml-parser-perl).
"""

import argparse

import numpy as np
from rouge_metric import PerlRouge
from rouge_score.rouge_scorer import RougeScorer

from differsum.corpora import load_corpus, reference_of, sample_rows
from differsum.evaluation import rouge_scores
from differsum.rouge import ROUGE_TYPES
from differsum_core.reading.tables import document_input
from differsum_core.text.document import Document


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--max_samples", type=int, default=1000)
    args = parser.parse_args()

    rows = sample_rows(load_corpus(args.corpus, None, ["article", "highlights"])["validation"], args.max_samples)
    leads = [Document.of(document_input(article, "article")).sentences[:3] for article in rows["article"]]
    references = [reference_of(summary, "highlights") for summary in rows["highlights"]]
    texts = ["\n".join(lead) for lead in leads]

    ours = rouge_scores(leads, references)
    scorer = RougeScorer(ROUGE_TYPES, use_stemmer=True)
    python = 100 * np.array(
        [[score.fmeasure for score in scorer.score(*pair).values()] for pair in zip(references, texts, strict=True)]
    )
    perl = PerlRouge(rouge_n_max=2, rouge_l=True, stemming=True).evaluate(texts, [[text] for text in references])
    print(f"{len(rows):,} pairs. Largest difference from rouge_score on one pair: {np.abs(ours - python).max():.1e}")
    for name, means in {
        "DifferSum": ours.mean(0),
        "rouge_score": python.mean(0),
        "ROUGE-1.5.5": [100 * perl[name]["f"] for name in ("rouge-1", "rouge-2", "rouge-l")],
    }.items():
        print(f"| {name} | {' | '.join(f'{mean:.2f}' for mean in means)} |")


if __name__ == "__main__":
    main()
