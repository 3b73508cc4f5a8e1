"""What the human's own words show: corrections, interruptions, habits and dictated rules.

`turns.py` sets each prompt among the agent's work, and `sentences.py` leaves out what was pasted.
`weighing.py` decides which prompts are corrections.

`repetitions.py` leads the rest. `phrases.py` reduces a prompt to clauses and their terms, and
`dictation.py` finds the rules in it. `habits.py` finds what recurs, and `proposals.py` words that.
No advice is prepared here: a proposal is made of the human's words.
"""
