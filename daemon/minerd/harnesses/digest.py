"""A digest chained by blocks, so that an append is hashed without the bytes before it."""

from xxhash import xxh3_128

BLOCK_BYTES = 256 * 1024


class ChainedDigest:
    def __init__(self, length: int = 0, chain: bytes = b"") -> None:
        """Start at a block boundary, with the digest of the blocks before it."""
        self.length = length
        self.block_start = length
        self.chain = chain
        self._block = xxh3_128(chain)

    def update(self, data: bytes | memoryview) -> None:
        # A full block stays open until more arrives, so that there is always a tail to recheck.
        while len(data) > (room := self.block_start + BLOCK_BYTES - self.length):
            view = memoryview(data)
            self._block.update(view[:room])
            self.length = self.block_start = self.length + room
            self.chain = self._block.digest()
            self._block = xxh3_128(self.chain)
            data = view[room:]
        self._block.update(data)
        self.length += len(data)

    def hexdigest(self) -> str:
        return self._block.hexdigest()
