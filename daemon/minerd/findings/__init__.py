"""A finding, from an analyst's words to verified evidence.

`markdown` reads an answer into drafts or merges, forgiving its style. `checks` and `merge_checks`
refuse what does not hold, with `quotes` finding each quote in the snippet, and make a `Finding` of
the rest. `kinds` says what a finding may be called, `ranking` orders findings, and `stored` fixes
their form on disk.
"""
