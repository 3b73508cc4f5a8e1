"""What one harness has imported from another's session."""

from dataclasses import fields

from minerd.harnesses.entry import Entry


class Imported(Entry):
    """It ran elsewhere, so it adds nothing to the statistics.

    An import keeps no ids, and of the times only each prompt's second. No fingerprint can match
    the original's, and the catalog finds that by the seconds instead.
    """

    __slots__ = ()

    @classmethod
    def of(cls, entry: Entry) -> "Imported":
        return cls(*(getattr(entry, field.name) for field in fields(Entry)))
