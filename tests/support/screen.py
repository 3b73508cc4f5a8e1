"""What a full-screen program shows on its terminal."""

from contextlib import suppress

import pexpect
import pyte

from support.waiting import wait_for


class _Grid(pyte.Screen):
    """pyte fails at the private forms of these, and neither changes any text."""

    def select_graphic_rendition(self, *_, **__):
        pass

    report_device_status = select_graphic_rendition


class Screen:
    def __init__(self, terminal):
        rows, columns = terminal.getwinsize()
        self.terminal, self._screen = terminal, _Grid(columns, rows)
        self._stream = pyte.ByteStream(self._screen)

    @property
    def lines(self):
        return [line.strip(" │") for line in self._screen.display]

    def until(self, condition):
        def holds():
            with suppress(pexpect.TIMEOUT):  # A frame comes in pieces.
                for _ in range(20):
                    self._stream.feed(self.terminal.read_nonblocking(1 << 16, 0.03))
            return condition()

        try:
            wait_for(holds)
        except (AssertionError, pexpect.EOF):
            raise AssertionError("\n".join(filter(None, self.lines))) from None

    def shows(self, text):
        self.until(lambda: text in "\n".join(self._screen.display))
        return self.lines

    def press(self, keys, then):
        self.terminal.send(keys)
        return self.shows(then)
