import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmcore.errors import InputError


@pytest.mark.parametrize(
    ("line", "tagged"),
    [
        (
            '\ufeff{"n":1.50,"tokens":["\\u00e9","b"]} \r\n\n',
            '\ufeff{"n":1.50,"tokens":["\\u00e9","b"], "tags": ["A", "B"]} \r\n\n',
        ),
        ('{"tags" : ["X"] , "tokens":["a"]}', '{"tags": ["A"] , "tokens":["a"]}'),
        ('{"tokens":[],"x":{"tags":1}}', '{"tokens":[],"x":{"tags":1}, "tags": []}'),
    ],
)
def test_tags_are_added_and_every_other_byte_is_kept(tag, line, tagged):
    assert tag("x.jsonl", line) == tagged


def test_texts_and_lists_can_share_a_file(tag):
    records = [{"text": "😀 é.\n\nb"}, {"tokens": ["c", "d"]}, {"text": ""}, {"text": ' "'}]
    output = tag("x.jsonl", "\n".join(map(json.dumps, records)))
    added = [
        {"tokens": ["😀", "é", ".", "b"], "tags": list("ABAA")}
        | {"offsets": [[0, 1], [2, 3], [3, 4], [6, 7]], "sentence_starts": [0, 3]},
        {"tags": ["A", "B"]},
        {"tokens": [], "tags": [], "offsets": [], "sentence_starts": []},
        {"tokens": ['"'], "tags": ["A"], "offsets": [[1, 2]], "sentence_starts": [0]},
    ]
    assert [json.loads(line) for line in output.split("\n")] == list(
        map(dict.__or__, records, added, strict=True)
    )


@given(st.lists(st.text('aB. \n"\\é😀\0\u2028'), min_size=1, max_size=4))
def test_offsets_point_at_the_words_and_tagging_again_changes_nothing(tag, texts):
    output = tag("x.jsonl", "\n".join(json.dumps({"body": t}) for t in texts), field="body")
    for text, record in zip(texts, map(json.loads, output.split("\n")), strict=True):
        assert [text[start:end] for start, end in record["offsets"]] == record["tokens"]
    assert tag("x.jsonl", output, field="body") == output


@pytest.mark.parametrize("name", ["x.JSONL", "corpus"])
def test_a_corpus_is_read_under_its_own_field_names(read, name):
    line = '{"w": ["1/2", "b", "c"], "pos": ["X", null, "_"]}'
    assert read(name, line, field="w", tags_field="pos") == [[("1/2", "X"), ("b", ""), ("c", "")]]


@pytest.mark.parametrize(
    ("line", "gold", "message"),
    [
        ('{"text": "a"', False, "not a JSON object"),
        ('{"text": "a"} {"text": "b"}', False, "not a JSON object"),
        ('["a"]', False, "not a JSON object"),
        pytest.param("[" * 100_000, False, "not a JSON object", id="deep"),
        ('{"body": "a"}', False, "keys are 'body'. Pass --field"),
        ('{"tokens": ["a", ""]}', False, "found ''"),
        ('{"tokens": [1]}', False, "found 1"),
        ('{"text": "\\ud800"}', False, "lone surrogates"),
        ('{"text": "a", "tags": ["news"]}', False, "overwrite it. Pass another --tags-field"),
        ('{"text": "a", "tokens": 512}', False, "overwrite it"),
        ('{"tokens": ["a"]}', True, "untagged text"),
        ('{"tokens": ["a"], "tags": []}', True, "1 words have 0 tags"),
        ('{"tokens": ["a"], "tags": [3]}', True, "found 3"),
    ],
)
def test_a_bad_record_is_refused_with_its_line(read, line, gold, message):
    with pytest.raises(InputError, match=rf"^x\.jsonl:3: .*{message}"):
        read("x.jsonl", '{"tokens": ["a"], "tags": ["X"]}\n\n' + line, gold)


@pytest.mark.parametrize("tags_field", ["tags", "body_tags"])
@pytest.mark.parametrize("body", ["Cats purr", "Dogs bark loudly", ""])
def test_a_second_field_is_kept_apart_from_the_first(read, tag, body, tags_field):
    first = tag("x.jsonl", json.dumps({"title": "Dogs bark", "body": body}), field="title")
    with pytest.raises(InputError, match=r"something else than 'body'.*--tags-field 'body_\*'"):
        tag("x.jsonl", first, field="body", tags_field=tags_field)
    both = tag("x.jsonl", first, field="body", tags_field="body_*")
    record = json.loads(both)
    assert record.items() > json.loads(first).items()
    assert [body[a:b] for a, b in record["body_offsets"]] == record["body_tokens"] == body.split()
    assert len(record["body_tags"]) == len(body.split())
    assert tag("x.jsonl", both, field="body", tags_field="body_*") == both
    assert tag("x.jsonl", both, field="title") == both


@pytest.mark.parametrize(
    ("record", "field"),
    [
        ({"tokens": ["a"], "tags": ["X"], "body": "b"}, "body"),
        ({"t": "a", "tokens": ["a"], "tags": ["X"], "offsets": [[0, 1]], "w": ["b"]}, "w"),
        ({"t": "a b", "tokens": ["ab"], "xpos": ["X"], "offsets": [[0, 3]]}, "t"),
    ],
)
def test_no_list_is_parted_from_its_words(tag, record, field):
    with pytest.raises(InputError, match=rf"--tags-field '{field}_\*'"):
        tag("x.jsonl", json.dumps(record), field=field)
    kept = tag("x.jsonl", json.dumps(record), field=field, tags_field=f"{field}_*")
    assert json.loads(kept).items() > record.items()


def test_an_edited_text_is_tagged_again(tag):
    first = tag("x.jsonl", '{"id": "7", "t": "a b"}', field="t")
    assert json.loads(tag("x.jsonl", first.replace("a b", "c"), field="t"))["tokens"] == ["c"]


@pytest.mark.parametrize("old", [["news", "sport"], [3, 0], [["A"], ["B"]]])
def test_other_data_is_not_taken_for_tags_by_its_length(tag, old):
    lines = [json.dumps({"tokens": ["a", "b"], "tags": tags}) for tags in (["NN", None], old)]
    with pytest.raises(InputError, match=r"^x\.jsonl:2: .*not tags.*--tags-field"):
        tag("x.jsonl", "\n".join(lines) + "\n")
    assert json.loads(tag("x.jsonl", lines[1], tags_field="pos"))["tags"] == old


def test_a_file_that_is_mostly_in_a_script_without_spaces_is_refused(read):
    with pytest.raises(InputError, match=r"^x\.jsonl:2: .*cannot split"):
        read("x.jsonl", '{"text": "Hi"}\n' + '{"text": "我爱北京天安门"}\n' * 3, False)
