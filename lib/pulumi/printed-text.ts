import { MAX_STATE_MB } from "../model/oracle";
import { collectGarbageSooner, LARGE_DOCUMENT_BYTES } from "../util/memory";

/** What Pulumi prints, kept as text from the start: pieces of bytes, their whole and its text would be three copies. */
export class PrintedText {
  text = "";
  private bytes = 0;

  constructor(private readonly maxBytes = MAX_STATE_MB * 2 ** 20) {}

  /** False, and nothing more is kept, once the limit is passed. */
  add(chunk: string): boolean {
    const isLarge = this.bytes > LARGE_DOCUMENT_BYTES;
    this.bytes += Buffer.byteLength(chunk);
    if (this.bytes > this.maxBytes) return false;
    if (isLarge) collectGarbageSooner();
    this.text += isLarge ? withoutIndentation(chunk) : chunk;
    return true;
  }
}

/**
 * Only JSON gets this large. Most of it is indentation, and none of its strings holds a line break.
 * `replace` would keep every piece as a string of its own.
 */
const withoutIndentation = (json: string) => json.split(/\n +/).join("\n");
