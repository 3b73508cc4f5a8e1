"""Splits a text into pages that an agent's tools will show whole."""

# Pi shows 2,000 lines or 50 KB of a tool's output, and other hosts less.
_PAGE_BYTES = 24_000
_PAGE_LINES = 1000


def paginate(text: str) -> list[str]:
    """The pages add up to the text. They end with a line, unless one line overfills a page."""
    pages: list[list[str]] = [[]]
    size = 0
    for line in text.splitlines(keepends=True):
        step = _PAGE_BYTES if line.isascii() else _PAGE_BYTES // 4
        for start in range(0, len(line), step):
            piece = line[start : start + step]
            length = len(piece.encode())
            if size + length > _PAGE_BYTES or len(pages[-1]) == _PAGE_LINES:
                pages.append([])
                size = 0
            pages[-1].append(piece)
            size += length
    return ["".join(page) for page in pages]
