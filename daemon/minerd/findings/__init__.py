"""A finding, from an analyst's words to verified evidence.

`markdown` reads an answer into drafts or merges, forgiving its style. `checks` refuses what does
not hold, with `quotes` finding each quote in the snippet, and makes a `Finding` of the rest.
`ranking` orders findings, and `stored` fixes their form on disk.
"""
