"""config.toml as people save and mistype it."""

import pytest

from minerd.base.settings import SettingsFile
from minerd_protocol.errors import BadConfig

CLEAN = '# Größe\nworkers = 3\nworkdir = "~/résultats"\n'


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n\n"])
def test_line_ends_blank_lines_and_a_byte_order_mark_change_nothing(tmp_path, mark, line_end):
    path = tmp_path / "config.toml"
    path.write_bytes((mark + CLEAN.replace("\n", line_end)).encode())
    settings = SettingsFile(path).current
    assert (settings.workers, settings.workdir) == (3, "~/résultats")


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
        (b"[minerd]\nworkers = 2", "Remove the line [minerd]"),
        (b"sources = " + b"[" * 5000, "not valid TOML"),
        (None, "cannot be read"),
    ],
    ids=["utf-16", "section", "nested", "folder"],
)
def test_a_file_that_goes_bad_is_named_and_the_last_good_settings_stay(tmp_path, data, named):
    path = tmp_path / "config.toml"
    path.write_text(CLEAN)
    settings = SettingsFile(path)
    path.unlink()
    path.write_bytes(data) if data else path.mkdir()
    settings.refresh()
    assert settings.current.workers == 3
    with pytest.raises(BadConfig) as refused:
        settings.check()
    assert named in refused.value.message + refused.value.hint
