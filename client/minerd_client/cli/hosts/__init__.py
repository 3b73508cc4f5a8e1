"""The coding agents that minerd can be added to. Each module has one's `Host`.

`entries` puts the bridge into a settings file and takes it out, and leaves all other bytes alone.
"""

from minerd_client.cli.hosts.claude import ClaudeCode
from minerd_client.cli.hosts.codex import Codex
from minerd_client.cli.hosts.host import Host
from minerd_client.cli.hosts.pi import Pi


def all_hosts() -> list[Host]:
    return [ClaudeCode(), Codex(), Pi()]
