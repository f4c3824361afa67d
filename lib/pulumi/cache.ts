import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest } from "../util/digest";

/** One JSON file under Pulumi's home. It carries its own checksum, and any trouble with it counts as an empty cache. */
export class CacheFile<T> {
  private readonly path: string;

  constructor(pulumiHome: string, kind: string, key: readonly string[]) {
    this.path = join(pulumiHome, "replace-guard", kind, `${digest(...key).slice(0, 32)}.json`);
  }

  read(): T | undefined {
    try {
      const [checksum, body = ""] = readFileSync(this.path, "utf8").split("\n");
      return checksum === digest(body) ? (JSON.parse(body) as T) : undefined;
    } catch {
      return undefined;
    }
  }

  write(content: T): void {
    try {
      const body = JSON.stringify(content);
      mkdirSync(dirname(this.path), { recursive: true });
      this.replaceWith(`${digest(body)}\n${body}`);
    } catch {
      // A read-only or full disk costs time on the next run, and nothing else.
    }
  }

  private replaceWith(text: string): void {
    // Not the process id: containers that share a volume share those too.
    const draft = `${this.path}.${randomUUID()}`;
    try {
      writeFileSync(draft, text);
      renameSync(draft, this.path);
    } finally {
      rmSync(draft, { force: true });
    }
  }
}
