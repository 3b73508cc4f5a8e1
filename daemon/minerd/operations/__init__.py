"""What a user can have done with a run, one module for each verb.

An operation is a plain function that takes the daemon's `Services` first. `intake` leads to a
confirmed selection, and `pipeline` from there through the cut and the tasks to the results. One
that changes a run holds `Run.mutex`, and leaves whatever is large or slow to a worker.
"""
