"""Claude Code sessions whose calls use the tokens that a test names."""

from datetime import timedelta

from support.harnesses import ClaudeCode

# For a million tokens: $3 in, $15 out, $0.30 read, $3.75 written, and $6 written for an hour.
SONNET = "claude-sonnet-4-6"


class Spender(ClaudeCode):
    def __init__(self, cwd="/home/dev/shop", start="2026-04-10T12:00:00Z", **envelope):
        super().__init__(cwd, start, **envelope)

    def spend(self, *uses, new=0, out=0, read=0, write=0, hour=0, model=SONNET, **more):
        """One response: these calls, or else a last answer."""
        used = {
            "input_tokens": new,
            "output_tokens": out,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": write + hour,
            "cache_creation": {"ephemeral_1h_input_tokens": hour},
        }
        blocks = uses or [{"type": "text", "text": "Done."}]
        return self.response(*blocks, model=model, used=used | more)

    def ask(self, **tokens):
        return self.human(f"Step {len(self.records)}.").spend(**tokens)

    def tool(self, name, output, *, failed=False, given=(), **tokens):
        use = self.use(name, **dict(given))
        return self.spend(use, **tokens).result(use, output, failed)

    def pause(self, minutes):
        self.now += timedelta(minutes=minutes)
        return self

    def subagent(self):
        id = self.envelope["sessionId"]
        return Spender(self.cwd, self._stamp(), sessionId=id, isSidechain=True, agentId="a")

    def forked(self):
        """As `--fork-session` makes it: every message under a new id, and no `cost-state`."""
        fork = Spender(self.cwd, self._stamp())
        fork.records = [record | fork.envelope for record in self.records if "uuid" in record]
        fork.leaf = self.leaf
        return fork

    def state(self, since=1_775_000_000_000, unknown=False, **models):
        """Each model has its running tokens and dollars."""
        usage = {
            name.replace("_", "-"): {"inputTokens": tokens, "costUSD": cost}
            for name, (tokens, cost) in models.items()
        }
        record = {"type": "cost-state", "sessionId": self.envelope["sessionId"], "startTime": since}
        record["totalCostUSD"] = sum(cost for _, cost in models.values())
        self.records.append(record | {"modelUsage": usage, "hasUnknownModelCost": unknown})
        return self
