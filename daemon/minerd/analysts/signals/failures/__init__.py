"""What tools and providers reveal: failed calls, retry loops, edit churn and provider errors.

`diagnosis.py` decides whether each call failed, and looks up why in the tables of causes. A signal
reports a hit for each place where it sees something. Hits with one key become one draft, and
`merging.py` joins the findings of all tasks by that key.
"""
