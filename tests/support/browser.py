"""Headless Chromium, as a reader of reports. Run as a script, it fails if there is none."""

import shutil
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


def find_browser():
    return next(filter(None, map(shutil.which, NAMES)), None)


@contextmanager
def launched():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser())


if __name__ == "__main__":
    sys.exit(None if find_browser() else "No Chromium is on the PATH.")
