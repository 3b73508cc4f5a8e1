/** RPC mode has no commands for /reload and /tree, so the tests bring their own. */

export default function (pi: any) {
  pi.registerCommand("test-reload", { handler: (_: string, ctx: any) => ctx.reload() });
  pi.registerCommand("test-rewind", {
    async handler(_: string, ctx: any) {
      const answer = ctx.sessionManager.getEntries().find((e: any) => e.message?.role === "assistant");
      await ctx.navigateTree(answer.id, { summarize: false });
    },
  });
}
