"""Real git repositories, with commits at chosen times."""

import os
import subprocess

ENVIRONMENT = {"PATH": os.environ["PATH"]}


def git(folder, *arguments, input=None, **environment):
    identity = "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
    return subprocess.run(
        ["git", *identity, *arguments],
        cwd=folder,
        env=ENVIRONMENT | environment,
        input=input,
        capture_output=True,
        text=True,
        check=True,
    ).stdout.strip()


def commit(folder, name, moment):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(f"As of {moment}.\n")
    git(folder, "init")
    git(folder, "add", name)
    git(folder, "commit", "-m", name, GIT_COMMITTER_DATE=moment)
    return git(folder, "rev-parse", "HEAD")
