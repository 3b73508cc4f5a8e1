"""A quick estimate of how many tokens a text costs, erring high.

Words compress well; digits, capitals, punctuation and other scripts do not. The weights are the
lowest that stay above SmolLM2's count on real sessions, logs, base64, hex and Chinese. Its
vocabulary is small and it splits every digit, so larger models mostly need fewer tokens.
"""

import string

__all__ = ["estimate_tokens"]


def _fifths_of_a_token(byte: int) -> int:
    character = chr(byte)
    if character in string.digits:
        return 8  # A digit also parts the letters or the space beside it from their neighbours.
    if character in string.ascii_uppercase:
        return 6
    if character in string.ascii_lowercase or character in string.whitespace:
        return 1
    return 5


# Each weight is written as that many one bits, so that a single bit count adds them all up.
# That is twice as fast as `sum`, and spares 1% of a cut at standard detail and 4% at full.
_WEIGHT_AS_BITS = bytes((1 << _fifths_of_a_token(byte)) - 1 for byte in range(256))


def estimate_tokens(text: str) -> int:
    """The estimate is at least a third of the UTF-8 bytes, and at most four a character.

    The estimates of the parts of a text never add up to less than that of the whole.
    """
    data = text.encode("utf-8", "surrogatepass")
    fifths = int.from_bytes(data.translate(_WEIGHT_AS_BITS)).bit_count()
    return max((len(data) + 2) // 3, (fifths + 4) // 5)
