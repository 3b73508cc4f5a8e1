"""What the human's own words show: corrections, interruptions, habits and dictated rules.

`turns.py` sets each prompt among the agent's work, and `sentences.py` leaves out what was pasted.
`weighing.py` decides which prompts are corrections. `phrases.py` reduces a prompt to clauses and
their terms, `habits.py` finds those that recur, and `proposals.py` words them. No advice is
prepared here: a proposal is made of the human's words.
"""
