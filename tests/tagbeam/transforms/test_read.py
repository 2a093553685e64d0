import pytest

from hmmcore.errors import InputError
from hmmcore.formats import ReadOptions
from tagbeam.inputs.matching import match_inputs
from tagbeam.transforms.read import _ReadBatches
from tagbeam.work.shards import Piece
from tagbeam.work.sources import Plan


def test_bad_input_stops_running_bundles_but_not_later_ones(tmp_path, sample):
    (tmp_path / "bad.conllu").write_text("1\tword\n")
    good, bad = ([Piece(file)] for file in match_inputs([sample / "train.pos", tmp_path]))
    step = _ReadBatches(Plan([], ReadOptions()))
    step.start_bundle()
    for shard in (bad, good):
        with pytest.raises(InputError, match=r"bad\.conllu:1"):
            list(step.process(shard))
    step.start_bundle()
    assert list(step.process(good))
