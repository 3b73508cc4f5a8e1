"""The daemon's front: a handler for each method, and the agent tools.

A module serves one family, and registers with `@handles` and `@tool` as it is imported. `routes`
validates params and maps errors, so a handler only calls an operation. A tool calls handlers
through its `ToolContext`, asks the user where approval is needed, and words the result for a model.
"""
