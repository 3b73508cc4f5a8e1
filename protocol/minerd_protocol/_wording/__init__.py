"""Results in words, alike in the terminal, the reports and an agent's tools.

Each function takes the dictionary that the wire carries, so that the CLI need not load the models.
The daemon makes one from a model with `as_dict`. A module named `*_text` words one subject, and
`formats` has what they all share.
"""
