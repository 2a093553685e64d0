"""Ever larger inputs. Each size trains on one synthetic file, and tags another with that model."""

import shutil

from processes import Cost, run
from synthetic import Language, Statistics, write_corpus

from timing.bench import Bench, heading, row


def _cells(cost: Cost, words: int) -> tuple[str, ...]:
    return f"{cost.wall:.1f}", f"{cost.wall / words * 1e9:.0f}", f"{cost.peak_megabytes:.0f}"


def table(bench: Bench) -> None:
    costs = "ns a word", "Peak MB"
    heading("Words", "Distinct", "Model MB", "Training s", *costs, "Tagging s", *costs)
    language, folder = Language.load(bench.corpus("en_ewt")), bench.folder / "sized"
    for words in (bench.most // 100, bench.most // 10, bench.most):
        statistics, model = Statistics(language), folder / "model.hmm"
        (corpus,) = write_corpus(language, folder, words, statistics=statistics)
        training, _ = run("train", corpus, "-o", model)
        corpus.unlink()
        (text,) = write_corpus(language, folder, words, format="tokens", seed=1)
        tagging, _ = run("tag", text, "-m", model, "-o", folder / "tagged")
        facts = f"{words:,}", f"{statistics.vocabulary:,}", f"{model.stat().st_size / 1e6:.1f}"
        row(*facts, *_cells(training, words), *_cells(tagging, words))
        shutil.rmtree(folder)
