"""Has the real OpenCode, Gemini CLI and Copilot CLI do one script: `make recordings`.

It must run in a network namespace that has only loopback, as that command has it.
"""

import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pexpect

from recorded import scripted
from recorded.programs import PROGRAMS
from recorded.scripted import MOVES, Script
from support.model import NODE_BIN
from support.screen import Screen

HERE = Path(__file__).parent
# It is in the recordings, so it is the same on every machine.
HOME = Path("/tmp/recorded-home")


def record(program, packages):
    shutil.rmtree(HOME, ignore_errors=True)
    (folder := HOME / "shop").mkdir(parents=True)
    with Script() as model:
        model.tools = program.tools(folder)
        env = {"HOME": str(HOME), "PATH": f"{NODE_BIN}:/usr/bin:/bin", "SHELL": "/bin/bash"}
        env |= {"LANG": "C.UTF-8", "TERM": "xterm-256color", **program.set_up(HOME, model.url)}
        command, how = str(packages / program.program), {"cwd": str(folder), "env": env}
        subprocess.run(["git", "init", "--quiet"], check=True, **how)

        def headless(prompt, way=None):
            arguments = [command, *program.headless(prompt, way)]
            subprocess.run(
                arguments, stdin=subprocess.DEVNULL, capture_output=True, check=True, **how
            )

        def on_screen(drive):
            with pexpect.spawn(
                command, program.on_screen(), dimensions=(70, 120), **how
            ) as terminal:
                screen = Screen(terminal)
                screen.shows(program.is_ready)
                drive(program, screen)
                say(screen, "/exit")
                terminal.expect(pexpect.EOF)

        headless(scripted.ADD)
        on_screen(interrupt_and_reject)
        headless(scripted.DELEGATE, "resume")
        if program.forks_on_screen:
            on_screen(fork)
        else:
            headless(scripted.FORK, "fork")
    shutil.rmtree(out := HERE / program.name, ignore_errors=True)
    out.mkdir()
    program.keep(HOME, out)
    (out / "script.json").write_text(json.dumps({"requests": model.asked}, indent=2) + "\n")
    shutil.rmtree(HOME)


def say(screen, prompt):
    screen.press(prompt, prompt)
    screen.terminal.send("\r")


def interrupt_and_reject(program, screen):
    screen.shows(MOVES[scripted.ADD][-1])
    say(screen, scripted.CORRECT)
    screen.shows(MOVES[scripted.CORRECT][-1])
    say(screen, scripted.SLOW)
    screen.shows(scripted.THINKING.strip())
    for keys, then in program.interrupts:
        screen.press(keys, then)
    screen.terminal.send("\x15")  # Some put the prompt back for editing.
    say(screen, scripted.REMOVE)
    screen.shows(program.asks)
    for keys, then in program.rejects:
        screen.press(keys, then)
    screen.until(lambda: program.asks not in "".join(screen.lines))
    say(screen, scripted.FAIL)
    screen.shows(MOVES[scripted.FAIL][0].message)


def fork(program, screen):
    screen.shows(MOVES[scripted.DELEGATE][-1])
    say(screen, program.forks_on_screen[0])
    screen.shows(program.forks_on_screen[1])
    say(screen, scripted.FORK)
    screen.shows(MOVES[scripted.FORK][-1])
    say(screen, "/exit")  # This leads back to the first session.
    screen.shows("Forked this session into")


if __name__ == "__main__":
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("These programs are run only without a network. Use `make recordings`.")
    for name in sys.argv[2:] or PROGRAMS:
        record(PROGRAMS[name], Path(sys.argv[1]).resolve())
