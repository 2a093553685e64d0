"""The questions that learned weights answer, each with its features.

Models store hashes of these features. So add a new one at the end of its list, and change no other.
"""
