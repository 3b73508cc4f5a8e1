import random
import string

from minerd.analysts.signals.human import likeness


def test_like_wordings_meet_though_only_small_blocks_are_compared(monkeypatch):
    chance = random.Random(7)
    words = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(3000)]
    families = [[frozenset([*words[4 * n : 4 * n + 3], extra])
                 for extra in chance.sample(words[400:], 3)] for n in range(100)]  # fmt: skip
    wordings = [each for family in families for each in family]
    wordings += (frozenset(chance.sample(words[400:], 4)) for _ in range(900))
    chance.shuffle(wordings)
    compared = []
    linkage = likeness.linkage
    monkeypatch.setattr(likeness, "_BLOCK", 100)
    monkeypatch.setattr(
        likeness, "linkage", lambda d, how: compared.append(len(d)) or linkage(d, how)
    )

    groups = [{wordings[at] for at in group} for group in likeness.alike(wordings)]

    assert sum(any(set(family) <= group for group in groups) for family in families) >= 95
    assert sum(compared) <= len(wordings) * likeness._PASSES * 100 / 2
