"""The plain form of a sentence, and the pieces that patterns for it share."""

# These words open a sentence without changing what it says.
OPENERS = (
    "ok|okay|alright|so+|and|but|also|now|then|first|next|well|hm+|u[hm]+|oh|ah|hey|dude|btw"
    "|yes|yeah|yep|great|good|thanks|please|pls|just|actually|wait|sorry|e+h+|haha|lol|man"
)
START = rf"(?:^|[.!?;:] |^[-*] )(?:(?:{OPENERS})[,.!]* )*"
# RE2's \b knows only ASCII, so words of other alphabets are bounded by these.
BEFORE = r"(?:^|[ ,.;:!?¿¡(])"
AFTER = r"(?:$|[ ,.;:!?)])"

# Annoyed people type fast, and the commonest slip is two letters swapped.
_OFTEN_TYPED = (
    "again always didnt doesnt forgot havent instead never read remove revert should still wrong"
)
_SLIPS = {
    word[:at] + word[at + 1] + word[at] + word[at + 2 :]: word
    for word in _OFTEN_TYPED.split()
    for at in range(len(word) - 1)
}


def plain(sentence: str) -> str:
    """The form that patterns are written for: lower case, with "dont" for "don't"."""
    text = sentence.lower().replace("'", "").replace("’", "").replace("`", "").replace("*", "")
    words = (text := text.replace("´", "")).split(" ")
    return text if _SLIPS.keys().isdisjoint(words) else " ".join(map(_SLIPS.get, words, words))
