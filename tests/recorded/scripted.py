"""The model that the recorded programs talk to. It counts what it was asked and what it did."""

import json
import uuid
from collections import Counter

from support.model import Handler, Model, Refusal

# Each answer reads 700 new tokens and 300 cached ones, and writes 100, of which 20 are thoughts.
NEW, CACHED, WRITTEN, THOUGHTS = 700, 300, 100, 20

ADD = "Add a price list to the shop"
CORRECT = "no, you forgot the changelog again"
SLOW = "Think it over slowly"
REMOVE = "Remove the price list"
FAIL = "Ask the provider once more"
DELEGATE = "Have a helper look"
HELP = "Count the prices for me"
THINKING = "Let me think.\n\n"  # The answer goes no further.
FORK = "Try it another way"

# A pair is a kind of tool, and what it is to work on.
MOVES = {
    ADD: [
        ("shell", "echo no such price >&2; exit 3"),
        ("read", "missing.txt"),
        ("write", "prices.txt"),
        ("shell", "cat prices.txt"),
        "The list is there.",
    ],
    CORRECT: ["Sorry, it is updated now."],
    SLOW: [THINKING],
    REMOVE: [("shell", "rm prices.txt"), "I left it."],
    FAIL: [Refusal(400, "The script refuses this request.")],
    DELEGATE: [("delegate", HELP), "The helper found one."],
    HELP: ["There is one price."],
    FORK: ["This is the other way."],
}


class Script(Model):
    def __init__(self):
        super().__init__(_Handler)
        self.tools = {}  # For each kind, a function that gives the tool's name and arguments.
        self.asked = Counter()  # By prompt.

    def wait_for_the_end(self):
        self._closing.wait()

    def move(self, request):
        """None for a request on the side, such as for a title."""
        self.requests.append(request)
        said = json.dumps(request.get("messages") or request.get("contents"))
        prompt = max(MOVES, key=lambda each: said.rfind(each))
        if prompt == HELP and said.count(DELEGATE):
            prompt = DELEGATE
        if not request.get("tools") or prompt not in said:
            return None
        move = MOVES[prompt][min(self.asked[prompt], len(MOVES[prompt]) - 1)]
        self.asked[prompt] += 1
        if prompt == HELP and "finish" in self.tools:  # Such a helper ends by a tool.
            move = "finish", move
        return self.tools[move[0]](move[1]) if isinstance(move, tuple) else move


class _Handler(Handler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        move = self.server.model.move(request)
        if isinstance(move, Refusal):
            error = {"code": move.status, "message": move.message}
            self.answer(move.status, "application/json", json.dumps({"error": error}))
        else:
            is_google = "contents" in request
            chunks = (_google if is_google else _openai)(move or "Prices", is_counted=bool(move))
            if move == THINKING:
                self._begin_and_hang(chunks[0])
                return
            if is_google and "stream" not in self.path:
                self.answer(200, "application/json", json.dumps(chunks[0]))
                return
            events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
            self.answer(200, "text/event-stream", events + "data: [DONE]\n\n" * (not is_google))

    def _begin_and_hang(self, chunk):
        chunk.pop("usageMetadata", None)
        chunk.get("candidates", [{}])[0].pop("finishReason", None)
        self.answer(200, "text/event-stream", f"data: {json.dumps(chunk)}\n\n")
        self.server.model.wait_for_the_end()


def _openai(move, *, is_counted):
    delta, reason = {"content": move}, "stop"
    if isinstance(move, tuple):
        function = {"name": move[0], "arguments": json.dumps(move[1])}
        call = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function"}
        delta, reason = {"tool_calls": [call | {"function": function}]}, "tool_calls"
    usage = {
        "prompt_tokens": NEW + CACHED,
        "completion_tokens": WRITTEN,
        "total_tokens": NEW + CACHED + WRITTEN,
        "prompt_tokens_details": {"cached_tokens": CACHED},
        "completion_tokens_details": {"reasoning_tokens": THOUGHTS},
    }
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "object": "chat.completion.chunk"}
    end = {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}
    return [
        head | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        head | end | ({"usage": usage} if is_counted else {}),
    ]


def _google(move, *, is_counted):
    call = isinstance(move, tuple) and {"functionCall": {"name": move[0], "args": move[1]}}
    answer = {"content": {"role": "model", "parts": [call or {"text": move}]}}
    usage = {
        "promptTokenCount": NEW + CACHED,
        "cachedContentTokenCount": CACHED,
        "candidatesTokenCount": WRITTEN - THOUGHTS,
        "thoughtsTokenCount": THOUGHTS,
        "totalTokenCount": NEW + CACHED + WRITTEN,
    }
    counted = {"usageMetadata": usage} if is_counted else {}
    return [{"candidates": [answer | {"finishReason": "STOP"}], **counted}]
