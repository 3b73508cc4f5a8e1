"""What tools and providers reveal: failed calls, the agent's slips and provider errors.

`diagnosis.py` decides whether each call failed, and looks up why in the tables of causes. No table
holds advice: a proposal comes only from `fixes/`, which compares a failure with what then worked.
"""
