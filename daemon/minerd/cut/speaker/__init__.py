"""Tells which words of a human's prompt the human typed.

The readers have already used every mark of origin that a harness's files have. What is left is
the same for all harnesses: `wrappers` finds a front end's tagged blocks, `pastes` what looks
pasted, and `reviews` pasted prose. `own_words` puts those together with the templates that the
catalog found.
"""
