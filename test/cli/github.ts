// A stand-in for the part of GitHub that the Action meets: the comments API on 127.0.0.1, and a runner's steps.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { json } from "node:stream/consumers";
import { parse } from "yaml";
import { checkout, type TestStack } from "../testbed/stack";
import { runOn } from "./on-stack";

export const TOKEN = "dummy-github-token";
const COMMENTS = "/repos/acme/shop/issues/7/comments";

export class FakeGitHub {
  comments: { id: number; body: string; user: { login: string; type: string } }[] = [];
  /** Like the token of a pull request from a fork. */
  isReadOnly = false;
  readonly #server = http.createServer(async (request, response) => {
    const [status, answer] = await this.#answer(request);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(answer ?? {}));
  });

  static async start() {
    const github = new FakeGitHub();
    await once(github.#server.listen(0, "127.0.0.1"), "listening");
    return github;
  }

  get url() {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  add(body: string, user = { login: "github-actions[bot]", type: "Bot" }) {
    this.comments.push({ id: this.comments.length + 1, body, user });
    return this.comments.at(-1);
  }

  stop() {
    this.#server.close();
  }

  async #answer(request: http.IncomingMessage): Promise<[number, unknown?]> {
    const { pathname, searchParams } = new URL(request.url!, this.url);
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return [401];
    if (request.method === "GET" && pathname === COMMENTS) {
      const [page, size] = [Number(searchParams.get("page") ?? 1), Number(searchParams.get("per_page") ?? 30)];
      return [200, this.comments.slice((page - 1) * size, page * size)];
    }
    if (this.isReadOnly || pathname === "/user") return [403];
    const { body } = (await json(request)) as { body: string };
    if (request.method === "POST" && pathname === COMMENTS) return [201, this.add(body)];
    const comment = this.comments.find(({ id }) => pathname === `/repos/acme/shop/issues/comments/${id}`);
    return request.method === "PATCH" && comment ? [200, Object.assign(comment, { body })] : [404];
  }
}

export const action = parse(fs.readFileSync(path.join(checkout, "action.yml"), "utf8")) as {
  inputs: Record<string, { default?: string }>;
  outputs: Record<string, { value: string }>;
  runs: { steps: { run: string; shell: string; env?: Record<string, string>; "working-directory"?: string }[] };
};

/** Runs the steps of action.yml as a runner does, for pull request 7. Gives the run of the last step that it reached. */
export async function runAction(stack: TestStack, github: FakeGitHub, given: Record<string, string>) {
  const context: Record<string, string> = { "github.action_path": checkout, "github.token": TOKEN };
  const expand = (text: string) => text.replace(/\$\{\{ (\S+) \}\}/g, (_, name) => context[name] ?? assert.fail(name));
  for (const [name, input] of Object.entries(action.inputs))
    context[`inputs.${name}`] = given[name] ?? expand(input.default ?? "");

  const file = (name: string, text = "") => stack.write(path.join(stack.root, name), text);
  const runner = {
    GITHUB_ACTION_PATH: checkout,
    GITHUB_API_URL: github.url,
    GITHUB_REPOSITORY: "acme/shop",
    GITHUB_EVENT_PATH: file("event.json", JSON.stringify({ pull_request: { number: 7 } })),
    GITHUB_OUTPUT: file("output"),
    GITHUB_STEP_SUMMARY: file("summary"),
  };
  let run!: Awaited<ReturnType<typeof runOn>>;
  for (const step of action.runs.steps) {
    const env = Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, expand(value)]));
    const script = file("step.sh", expand(step.run));
    const cwd = expand(step["working-directory"] ?? stack.root);
    run = await runOn(stack, step.shell, ["--noprofile", "--norc", "-eo", "pipefail", script], {
      env: { ...runner, ...env },
      cwd,
    });
    if (run.code !== 0) break;
  }
  const [outputs, summary] = [runner.GITHUB_OUTPUT, runner.GITHUB_STEP_SUMMARY].map((at) =>
    fs.readFileSync(at, "utf8"),
  );
  return { ...run, outputs, summary };
}
