"""Headless browsers, as readers of reports. Run as a script, it prints the Debian package of each
one that is missing."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

# The names of each one's program. The first is also that of its package.
CHROMIUM = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
FIREFOX = ("firefox-esr", "firefox")


def find(names):
    return next(filter(None, map(shutil.which, names)), None)


def needed(names):
    if not (program := find(names)):
        missing = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        missing(f"none of {', '.join(names)} is on the PATH")
    return program


@contextmanager
def launched(program=None):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program or find(CHROMIUM))


if __name__ == "__main__":
    print(*(names[0] for names in (CHROMIUM, FIREFOX) if not find(names)))
