"""What the analysts that call a model share.

`analyst` takes over earlier answers, makes the estimate and waits for its approval. `dispatch`
then asks the model for each missing task, and has it mend an answer that the checks refuse.
"""
