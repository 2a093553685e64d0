"""Train, save, load and tag with no pipeline.

python examples/plain_python.py CORPUS.pos MODEL
"""

import sys
from pathlib import Path

from hmmcore import Tagger, train

if len(sys.argv) != 3:
    sys.exit(__doc__)
corpus, model_path = sys.argv[1:]

lines = Path(corpus).read_text("utf-8").splitlines()
sentences = [[token.rsplit("/", 1) for token in line.split()] for line in lines]
train(sentences).save(model_path)

tagger = Tagger.load(model_path)
print(tagger.tag(["They", "will", "book", "a", "table", "."]))
for sentence in tagger.tag_text("The dog didn't bark. It was asleep."):
    print(sentence)
