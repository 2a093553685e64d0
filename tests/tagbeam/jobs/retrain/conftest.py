import json
import random
from pathlib import Path

import pytest

import hmmcore
from tagbeam import storage
from tagbeam.models import load_model


class Site:
    """A corpus, a holdout and a registry below one folder or URL."""

    def __init__(self, root, cli, training, sample):
        self.root, self.cli = root, cli
        self.corpus, self.registry = f"{root}/corpus", f"{root}/registry"
        self.parts = [training[start::8] for start in range(8)]
        storage.make_folder(self.corpus)
        storage.write(f"{root}/gold.pos", (sample / "heldout.pos").read_bytes())
        self.command = ["retrain", "--corpus", f"{self.corpus}/*.pos", "--json"]
        self.command += ["--holdout", f"{root}/gold.pos", "--registry", self.registry]

    def put(self, name, sentences):
        text = "".join(" ".join(map("/".join, sentence)) + "\n" for sentence in sentences)
        storage.write(f"{self.corpus}/{name}.pos", text.encode())

    def spoil(self, name):
        storage.write(f"{self.corpus}/{name}.pos", b"a/DET word\xff with no tag\n")

    def remove(self, name):
        storage.delete(self.corpus, [f"{name}.pos"])

    def night(self, *flags, code=0):
        """The report, with each file as its stem."""
        result = self.cli(*self.command, *flags, code=code)
        self.said, report = result.stderr, json.loads(result.stdout)
        if report["outcome"] != "failed":
            for key in ("read", "reused", "removed", "emptied"):
                report[key] = [Path(path).stem for path in report[key]]
            report["rejected"] = {Path(r["path"]).stem: r["kind"] for r in report["rejected"]}
        return report

    def models(self, *words, code=0):
        result = self.cli("models", *words, "--registry", self.registry, "--json", code=code)
        return result.stderr if code else json.loads(result.stdout)

    def serves(self, *parts):
        expected = hmmcore.train([sentence for part in parts for sentence in part])
        return load_model(self.registry).to_bytes() == expected.to_bytes()

    def stored(self, folder):
        return sorted(name for name, _ in storage.files_below(f"{self.registry}/{folder}"))

    def shuffled(self, sentences):
        tags = [tag for sentence in sentences for _, tag in sentence]
        random.Random(0).shuffle(tags)
        return [[(word, tags.pop()) for word, _ in sentence] for sentence in sentences]


@pytest.fixture
def site(request, tmp_path, cli, training, sample):
    """On disk, unless a test asks for "s3"."""
    if getattr(request, "param", "disk") == "disk":
        return Site(str(tmp_path), cli, training, sample)
    request.getfixturevalue("s3")
    return Site("s3://texts/site", cli, training, sample)


@pytest.fixture
def begun(site):
    """Version 1, of the first two parts."""
    site.put("a", site.parts[0])
    site.put("b", site.parts[1])
    site.night()
    return site
