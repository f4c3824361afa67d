/** Where an error was thrown, without its message, which may quote a property value. */
export function stackFrames(error: unknown): string {
  if (!(error instanceof Error)) return "  (no stack frames)";
  const { stack = "", message } = error;
  const start = stack.indexOf(message);
  const frames = start < 0 ? [] : stack.slice(start + message.length).split("\n");
  return [error.constructor.name, ...frames.filter((line) => /^\s+at /.test(line))].join("\n");
}
