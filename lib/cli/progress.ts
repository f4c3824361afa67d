/** One line on standard error that is written over and over. Logs and pipes get none of it. */
export class Progress {
  private readonly isShown = process.stderr.isTTY && process.env.TERM !== "dumb";

  show(text: string): void {
    // A line that wraps cannot be written over.
    if (this.isShown) process.stderr.write(`\r\x1b[K${text.slice(0, (process.stderr.columns || 80) - 1)}`);
  }

  clear(): void {
    this.show("");
  }
}
