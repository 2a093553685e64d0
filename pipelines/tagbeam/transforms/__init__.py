"""Transforms for your own pipelines.

model = pipeline | ReadCorpus("corpus/*.conllu") | TrainModel()
tagged = sentences | TagSentences(model)
"""

from hmmcore.corpus.chunk import Reject
from hmmcore.documents.document import Document
from hmmcore.text.results import Analysis
from tagbeam.transforms.read import ReadCorpus, ReadUntagged
from tagbeam.transforms.score import ScoreModel
from tagbeam.transforms.tagging.annotate_text import AnnotateText
from tagbeam.transforms.tagging.tag_sentences import TaggedSentence, TagSentences
from tagbeam.transforms.tagging.tag_text import TagText
from tagbeam.transforms.train import TrainModel

__all__ = [
    "Analysis",
    "AnnotateText",
    "Document",
    "ReadCorpus",
    "ReadUntagged",
    "Reject",
    "ScoreModel",
    "TagSentences",
    "TagText",
    "TaggedSentence",
    "TrainModel",
]
