"""The whole job on one thread, beside UDPipe 1 and spaCy trained on the same treebank.

The text is the running text of all the treebank's files, and then of its test file alone. Each
system has its model loaded, and has met none of the words. The peers are timed on the test file.
"""

from corpora import raw_text_of, read, with_features

from timing.bench import Bench, heading, in_turns, row


def table(bench: Bench) -> None:
    columns = "tagbeam", "On the test file alone", "UDPipe 1", "spaCy", "Peak MB of the three"
    heading("Thousand words a second", *columns)
    for name in with_features(bench.corpora):
        whole, test, words = bench.folder / "whole.txt", bench.folder / "test.txt", {}
        files = sorted(bench.corpora.glob(f"{name}-*"))
        for path, parts in ((whole, files), (test, [bench.corpus(name, "test")])):
            path.write_bytes(b"\n".join(map(raw_text_of, parts)))
            words[path] = sum(len(sentence) for part in parts for sentence in read(part))
        ours, peers = bench.model(name), bench.corpora / name
        jobs = {
            "whole": ("layers", ours, whole),
            "test": ("layers", ours, test),
            "udpipe": ("udpipe", peers, test),
            "spacy": ("spacy", peers, test),
        }
        found = in_turns(jobs)
        rates = {key: words[jobs[key][2]] / each.seconds / 1e3 for key, each in found.items()}
        peaks = (found[key].cost.peak_megabytes for key in ("whole", "udpipe", "spacy"))
        row(
            name,
            *(f"{rates[k]:,.0f} ({rates[k] / rates['udpipe']:.0f}×)" for k in ("whole", "test")),
            *(f"{rates[key]:.1f}" for key in ("udpipe", "spacy")),
            ", ".join(f"{peak:.0f}" for peak in peaks),
        )
