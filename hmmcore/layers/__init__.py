"""From tagged words to their other layers: a bundle of UPOS, XPOS and FEATS, and then a lemma.

Models store hashes of the features here. So give a new one a new number, and change no other.
"""
