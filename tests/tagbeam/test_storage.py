"""The commands on a real S3 server, which listens on loopback."""

import json

import boto3
import pytest
from moto.server import ThreadedMotoServer


@pytest.fixture
def s3(monkeypatch):
    # With these set, the client looks nowhere else for credentials.
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "test")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    monkeypatch.setenv("AWS_ENDPOINT_URL", url)
    yield boto3.resource("s3").create_bucket(Bucket="texts"), url
    server.stop()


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
    keys = [found.key for found in bucket.objects.filter(Prefix="out")]
    assert keys == ["out/_SUCCESS", "out/_tagbeam.json", "out/text.pos"]
    assert bucket.Object("out/text.pos").get()["Body"].read().decode() == tagged_text

    assert cli("tag", "s3://texts/raw/text.tok", *stored).stdout == tagged_text
    score = cli("evaluate", "s3://texts/out", "--json", "--temp_location=s3://texts/t", *stored)
    assert json.loads(score.stdout)["accuracy"] == 1
    assert not list(bucket.objects.filter(Prefix="t/"))
