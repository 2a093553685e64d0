from hmmcore.formats import ReadOptions
from tagbeam.inputs.matching import InputFile, match_inputs
from tagbeam.work.shards import Piece, plan_shards


def test_a_large_file_is_split_unless_it_is_compressed():
    plain, packed = InputFile("a.pos", "/a.pos", 10**9), InputFile("b.pos.gz", "/b.pos.gz", 10**9)
    *ranges, last = plan_shards([plain, packed], ReadOptions())
    assert len(ranges) >= 32
    assert last == [Piece(packed)]


def test_small_files_share_shards():
    files = [InputFile(f"{n}.pos", f"/{n}.pos", 500) for n in range(20_000)]
    shards = plan_shards(files, ReadOptions())
    assert 10 < len(shards) < 200
    assert [piece.file for shard in shards for piece in shard] == files


def test_every_shard_size_yields_each_word_once(tmp_path):
    path = tmp_path / "a.tsv"
    path.write_text("Zoë\tPROPN\nran\tVERB\n\nGo\tVERB\n\n\nOh\tINTJ\n!\tPUNCT", "utf-8")
    files, options = match_inputs(path), ReadOptions()
    for size in range(1, files[0].size + 1):
        pieces = [piece for shard in plan_shards(files, options, size) for piece in shard]
        batches = [chunk.batch() for piece in pieces for chunk in piece.chunks(options)]
        words = [batch.data[start:end].decode() for batch in batches for start, end in batch.words]
        assert words == ["Zoë", "ran", "Go", "Oh", "!"]
        assert sum(batch.sentence_count for batch in batches) == 3
