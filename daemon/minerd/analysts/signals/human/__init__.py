"""What the human's own words show: corrections, interruptions and repeated instructions.

`turns.py` sets each prompt among the agent's work, and `sentences.py` leaves out what was pasted.
`weighing.py` decides which prompts are corrections. Findings are grouped by a prepared theme where
one fits, and otherwise by the words that they share (`clusters.py`).
"""
