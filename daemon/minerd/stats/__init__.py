"""Usage statistics that hold no content, and that outlast the sessions they came from.

`collector` is a consumer of the catalog. In a worker its `sink` has a `tally` turn each session
into `CycleFacts`, and `live` does the same for a live report. `store` merges them with what is
known of the same cycles, and keeps them with their sums (`rows`), from which the views are added
up. The facts hold no price: a query has `derived` price the sessions that need it, and work out
their `waste` and their `prompts`.

schema.sql is format 1, `migrations` leads on from there, and `stored` says what is held today.
`recount` corrects what earlier readers counted.
"""
