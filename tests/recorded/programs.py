"""How each recorded program is set up, started and driven."""

import json
import shutil
import sqlite3
from contextlib import closing

ESCAPE = "\x1b"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def copy(home, patterns, out):
    for path in (path for pattern in patterns for path in home.glob(pattern)):
        (target := out / path.relative_to(home)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)


class OpenCode1:
    name, program = "opencode-1", "opencode-linux-x64/bin/opencode"
    shell, path, task, agent = "bash", "filePath", "task", "subagent_type"
    own = ()
    is_ready, interrupts = "ctrl+p", [(ESCAPE, "again to interrupt"), (ESCAPE, "interrupted")]
    asks, rejects = "Reject", [(ESCAPE, "ctrl+p")]
    forks_on_screen = None

    def set_up(self, home, url):
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1"}}
        settings = {
            "model": "scripted/gpt-4.1",
            "autoupdate": False,
            "provider": {"scripted": provider | {"models": {"gpt-4.1": {}}}},
            "permission": {"bash": {"rm *": "ask"}},
        }
        write(home / ".config/opencode/opencode.json", settings)
        return {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1"}

    def tools(self, folder):
        return {
            "shell": lambda line: (self.shell, {"command": line, "description": "Run it"}),
            "read": lambda name: ("read", {self.path: f"{folder}/{name}"}),
            "write": lambda name: ("write", {self.path: f"{folder}/{name}", "content": "tea 3\n"}),
            "delegate": lambda prompt: (
                self.task,
                {"description": "Count", "prompt": prompt, self.agent: "general"},
            ),
        }

    def headless(self, prompt, how=None):
        options = {None: [], "resume": ["--continue"], "fork": ["--continue", "--fork"]}
        return ["run", *self.own, *options[how], prompt]

    def on_screen(self):
        return [*self.own, "--continue"]

    def keep(self, home, out):
        """As text, and only the tables of history. The others are large, or for secrets."""
        lines = []
        with closing(sqlite3.connect(home / ".local/share/opencode/opencode.db")) as db:
            for line in db.iterdump():
                kept = "session", "message", "part", "session_v2", "session_message", "project"
                if not line.startswith("INSERT") or line.split('"')[1] in kept:
                    lines.append(line)
        (out / "opencode.sql").write_text("\n".join(lines) + "\n")


class OpenCode2(OpenCode1):
    name, program = "opencode-2", "@opencode/cli-linux-x64/bin/opencode"
    shell, path, task, agent = "shell", "path", "subagent", "agent"
    own = ("--standalone",)


class GeminiCli:
    name, program = "gemini-cli", "@google/gemini-cli/bundle/gemini.js"
    is_ready, interrupts = "Type your message", [(ESCAPE, "Request cancelled")]
    asks, rejects = "Allow once", [(ESCAPE, "Type your message")]
    forks_on_screen = None

    def set_up(self, home, url):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        write(home / ".gemini/settings.json", settings)
        return {
            "GEMINI_API_KEY": "scripted",
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_MODEL": "gemini-2.5-pro",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "1",
        }

    def tools(self, folder):
        return {
            "shell": lambda line: ("run_shell_command", {"command": line}),
            "read": lambda name: ("read_file", {"file_path": name}),
            "write": lambda name: ("write_file", {"file_path": name, "content": "tea 3\n"}),
            "delegate": lambda prompt: (
                "invoke_agent",
                {"agent_name": "generalist", "prompt": prompt},
            ),
            "finish": lambda text: ("complete_task", {"result": {"response": text}}),
        }

    def headless(self, prompt, how=None):
        """It has no fork, so that goes on with the session too."""
        return ["--yolo", *["--resume", "latest"] * bool(how), "-p", prompt]

    def on_screen(self):
        return ["--resume", "latest"]

    def keep(self, home, out):
        patterns = ".gemini/tmp/*/chats/**/*.json*", ".gemini/tmp/*/.project_root"
        copy(home, patterns, out)


class CopilotCli:
    name, program = "copilot-cli", "@github/copilot-linux-x64/copilot"
    is_ready, interrupts = "commands", [(ESCAPE, "again"), (ESCAPE, "ancelled")]
    asks, rejects = "Do you want to", [(ESCAPE, "commands")]
    forks_on_screen = "/fork", "orked"

    def set_up(self, home, url):
        write(home / ".copilot/config.json", {"trustedFolders": [str(home / "shop")]})
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_MODEL": "gpt-4.1",
        }

    def tools(self, folder):
        helper = {"name": "counter", "description": "Count", "agent_type": "general-purpose"}
        return {
            "shell": lambda line: ("bash", {"command": line, "description": "Run it"}),
            "read": lambda name: ("view", {"path": f"{folder}/{name}"}),
            "write": lambda name: ("create", {"path": f"{folder}/{name}", "file_text": "tea 3\n"}),
            "delegate": lambda prompt: ("task", helper | {"prompt": prompt, "mode": "sync"}),
        }

    def headless(self, prompt, how=None):
        return ["--allow-all-tools", *["--continue"] * bool(how), "-p", prompt]

    def on_screen(self):
        return ["--continue"]

    def keep(self, home, out):
        """Its system prompt is nine tenths of a file, and is its maker's text."""
        copy(home, [".copilot/session-state/*/events.jsonl"], out)
        for path in out.rglob("events.jsonl"):
            events = list(map(json.loads, path.read_bytes().splitlines()))
            for event in events:
                if event["type"] == "system.message":
                    event["data"] = {"role": "system", "content": "The system prompt."}
            path.write_text("".join(f"{json.dumps(event)}\n" for event in events))


PROGRAMS = {each.name: each() for each in (OpenCode1, OpenCode2, GeminiCli, CopilotCli)}
