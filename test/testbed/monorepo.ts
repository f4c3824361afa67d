// More projects and stacks beside that of a TestStack, with its backend and providers. Deploying each would take minutes,
// so they are copies of its stack.
import fs from "node:fs";
import path from "node:path";
import { storeInFileBackend } from "./fleet";
import type { TestStack } from "./stack";

export class Monorepo {
  readonly root: string;
  readonly #exported: string;

  static async around(stack: TestStack) {
    return new Monorepo(stack, await stack.export());
  }

  private constructor(
    private readonly stack: TestStack,
    exported: object,
  ) {
    this.root = path.join(stack.root, "monorepo");
    this.#exported = JSON.stringify(exported);
    fs.mkdirSync(path.join(this.root, ".git"), { recursive: true });
  }

  /** Adds a project with the stack's present program. Each of `stacks` gets the state that `around` saw. */
  add(directory: string, stacks: string[], { name = path.basename(directory), stateDir = this.stack.stateDir } = {}) {
    const { dir, project, name: original } = this.stack;
    const root = path.join(this.root, directory);
    fs.cpSync(dir, root, { recursive: true, verbatimSymlinks: true });
    const config = path.join(root, `Pulumi.${original}.yaml`);
    const configText = fs.readFileSync(config, "utf8");
    fs.rmSync(config);
    const manifest = fs
      .readFileSync(path.join(root, "Pulumi.yaml"), "utf8")
      .replace(`name: ${project}`, `name: ${name}`);
    this.write(`${directory}/Pulumi.yaml`, `${manifest}backend:\n  url: file://${stateDir}\n`);
    for (const one of stacks) {
      const exported = this.#exported
        .replaceAll(`${original}::${project}::`, `${one}::${name}::`)
        .replaceAll(`::${project}-${original}"`, `::${name}-${one}"`);
      storeInFileBackend(stateDir, name, one, JSON.parse(exported));
      this.write(`${directory}/Pulumi.${one}.yaml`, configText);
    }
    return this;
  }

  write(file: string, text: string) {
    return this.stack.write(path.join(this.root, file), text);
  }
}
