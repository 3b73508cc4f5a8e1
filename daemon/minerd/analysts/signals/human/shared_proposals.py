"""Proposals that both a correction and a repeated instruction can call for.

Each is worded once, so that a report which reaches it both ways can list it once.
"""

READ_IN_FULL = "Read a file in full, not in excerpts, before you change it or reason about it."
CHANGELOG = "Add a changelog entry with every user-visible change."
DOCS = "Update the README and the docs in the same change as the behaviour they describe."
NO_COMMIT = "Do not commit, push or amend unless asked to."
NO_COMMENTS = "Do not add comments that restate the code."

READ_IN_FULL_WORDS = (
    r"\b(?:re-?)?read(?:ing)?\b.*\b(?:in full|fully|in (?:its|their) entirety)\b"
    r"|\b(?:re-?)?read(?:ing)? (?:the|that|this) (?:full|whole|entire|complete) (?:\w+ )?files?\b"
)
NOT_IN_FULL_WORDS = r"\b(?:dont|do not|never|no need to|without|stop) (?:re-?)?read"

# Each of these tools has a rival that an agent may take by habit.
TOOLS = (
    *("pnpm", "yarn", "bun", "npm", "deno", "uv", "poetry", "conda", "pip", "python3", "pytest"),
    *("vitest", "jest", "ruff", "biome", "rg", "ripgrep", "podman", "gh", "gradle", "maven"),
)


def use_tool(tool: str) -> str:
    return f"Use `{tool}`, not its alternatives."


def use_tool_words(tool: str) -> str:
    # The lead-in keeps out "don't use npm" and "why did you use npm".
    lead_in = r"(?:^|[,.!:;] |\b(?:please|always|just|and|we|project|repo|should|said|you to) )"
    return rf"{lead_in}uses? {tool}\b|\b{tool},? (?:not|instead of|rather than) \w"
