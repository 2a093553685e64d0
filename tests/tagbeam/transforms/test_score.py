import apache_beam as beam
import pytest

from hmmcore.errors import InputError
from hmmcore.text.lists import tagged_batch_of
from tagbeam.runner.runner import Runner
from tagbeam.transforms import ScoreModel


def test_gold_tags_of_another_set_are_refused(model):
    gold = beam.Create([tagged_batch_of([[("Dogs", "NNS"), ("bark", "VBP")]])])
    with pytest.raises(InputError, match="another tag set"):
        Runner([]).run(lambda pipeline: pipeline | gold | ScoreModel(model))
