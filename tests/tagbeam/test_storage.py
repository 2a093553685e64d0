"""The commands on a real S3 server, which listens on loopback."""

import json
import sys

import boto3
import pytest

from tagbeam import storage


def test_training_tagging_and_scoring_work_on_s3(s3, cli, sample, text, model, tagged_text):
    bucket, url = s3
    flags = ["--s3_endpoint_url", url]
    bucket.upload_file(str(sample / "train.pos"), "corpus/news [1].pos")
    bucket.upload_file(str(text), "raw/text.tok")
    stored = ["-m", "s3://texts/en.hmm", *flags]

    cli("train", "s3://texts/corpus", "-o", "s3://texts/en.hmm", "--shard-size", 40_000, *flags)
    assert bucket.Object("en.hmm").get()["Body"].read() == model.to_bytes()

    tag = ["tag", "s3://texts/raw/*.tok", "-o", "s3://texts/out", *stored]
    cli(*tag, "--shard-size", text.stat().st_size - 1)
    assert "--overwrite" in cli(*tag, code=1).stderr
    cli(*tag, "--overwrite")
    keys = [found.key for found in bucket.objects.filter(Prefix="out") if found.key != "out/_lock"]
    assert keys == ["out/_SUCCESS", "out/_tagbeam.json", "out/text.pos"]
    assert bucket.Object("out/text.pos").get()["Body"].read().decode() == tagged_text

    assert cli("tag", "s3://texts/raw/text.tok", *stored).stdout == tagged_text
    score = cli("evaluate", "s3://texts/out", "--json", "--temp_location=s3://texts/t", *stored)
    assert json.loads(score.stdout)["accuracy"] == 1
    assert not list(bucket.objects.filter(Prefix="t/"))


def test_many_files_share_one_client_and_need_no_flags(s3, monkeypatch):
    bucket, _ = s3
    storage.write("s3://texts/first", b"")
    monkeypatch.setattr(boto3.session, "Session", None)
    for name in "abc":
        with storage.create(f"s3://texts/{name}") as file:
            file.write(name.encode() * 3)
    with storage.open_file("s3://texts/a") as a, storage.open_file("s3://texts/b") as b:
        assert (a.read(1), b.read(), a.read()) == (b"a", b"bbb", b"aa")
    assert (storage.file_size("s3://texts/c"), storage.file_size("s3://texts/d")) == (3, None)
    assert storage.read("s3://texts/c") == bucket.Object("c").get()["Body"].read() == b"ccc"


@pytest.mark.parametrize(
    ("scheme", "module", "extra"), [("s3", "boto3", "aws"), ("gs", "google.cloud.storage", "gcp")]
)
def test_a_missing_extra_gives_the_install_command(cli, monkeypatch, scheme, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    result = cli("models", "list", "--registry", f"{scheme}://texts/models", code=1)
    assert f"pip install 'tagbeam[{extra}]'" in result.stderr
