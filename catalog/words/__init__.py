"""Words, and what they mean.

`folding` is light and serves searches too. The other modules read WordNet through NLTK, which takes seconds
to load, and run only when items are written.
"""
