"""A quick estimate of how many tokens a text costs, erring high."""

_DENSE = b"0123456789"


def estimate_tokens(text: str) -> int:
    data = text.encode("utf-8", "surrogatepass")
    dense = len(data) - len(data.translate(None, _DENSE))
    return -(-(len(data) + 2 * dense) // 3)
