"""Writes a run's results, in a worker: `findings.json`, `summary.md` and `report.html`.

`published` gathers the findings that synthesis left, in rank order and with their counts. `shelves`
tells where each is shown, and `advice` picks the rules to lead with. `findings_file`, `summary` and
`report` each write one file. `cards` and `before_after` fit the findings and the comparison to the
page, and `exchanges` takes what surrounds each quote from the cut.
"""
