"""Valid outputs for any task, made by rule."""

import re


def input_ids(text):
    return re.findall(r"^## \[(\S+/F\d+)\]", text, re.M)


def answer_to(text, title="The changelog is forgotten"):
    """For a task's input, or for its whole prompt."""
    if ids := input_ids(text):
        return f"The changelog, above all ({ids[0]}).\n\n## {title}\nMerges: {', '.join(ids)}\n"
    cited = re.findall(r"^## \[(E\d+)\] human.*\n\n    (you forgot.*)", text, re.M)
    lines = "".join(f'- [{label}] "{quote}"\n' for label, quote in cited)
    return f"## {title}\nKind: correction\n\n{lines}" if cited else "No findings.\n"


def merged_in_groups(text, size):
    ids = input_ids(text)
    groups = (", ".join(ids[start : start + size]) for start in range(0, len(ids), size))
    return "".join(f"## The changelog is forgotten\nMerges: {group}\n\n" for group in groups)
