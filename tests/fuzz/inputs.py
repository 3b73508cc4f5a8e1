"""Odd text, odd JSON, and damage to both. A choice of 0 always means the least change."""

ODD_TEXT = [
    *" \t\n\r\0\x1b\x7f\x85\\\"'`*_#<>[](){}:;,./-+%&?=@~",
    *"\ufeff\u2028\u202e\u0301éİß²٣日🚀",
    "\r\n",
]
ODD_VALUES = [None, True, False, 0, -1, 1.5, 2**31, 2**63, 2**64 - 1, -(2**63), 1e308, -1e308, ""]


def sometimes(random, one_in):
    return random.randrange(one_in) == one_in - 1


def text(random, words, most=8):
    """The words, odd characters and raw bytes, strung together."""

    def piece():
        if not sometimes(random, 4):
            return random.choice(words)
        if not sometimes(random, 4):
            return random.choice(ODD_TEXT)
        return random.randbytes(random.randrange(8)).decode(errors="replace")

    return "".join(piece() for _ in range(random.randrange(most + 1)))


def value(random, words, depth=2):
    match random.randrange(6 if depth else 4):
        case 0:
            return random.choice(ODD_VALUES)
        case 1 | 2:
            return random.choice(words)
        case 3:
            return text(random, words, 4)
        case 4:
            return [value(random, words, depth - 1) for _ in range(random.randrange(3))]
    keys = [random.choice(words) for _ in range(random.randrange(4))]
    return {key: value(random, words, depth - 1) for key in keys}


def places_in(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from places_in(holder[key])


def alter(random, document, words):
    """Replaces, adds or removes one value anywhere in the document."""
    if places := list(places_in(document)):
        holder, key = random.choice(places)
        match random.randrange(4):
            case 0 | 1:
                holder[key] = value(random, words)
            case 2 if isinstance(holder, dict):
                holder[random.choice(words)] = value(random, words)
            case _:
                del holder[key]


def tear(random, data):
    """Puts raw bytes in the place of a short stretch, or cuts the end off."""
    at = random.randrange(len(data) + 1)
    rest = b"" if sometimes(random, 4) else data[at + random.randrange(16) :]
    return data[:at] + random.randbytes(random.randrange(4)) + rest
