/** Takes the durations out of tool results before they are stored, as an older Pi had none. */
export default function (pi: any) {
  pi.on("message_end", ({ message }: any) => {
    if (message.role === "toolResult") return { message: { ...message, durationMs: undefined } };
  });
}
