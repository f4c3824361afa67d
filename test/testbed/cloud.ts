// A loopback stand-in for Pulumi Cloud: one organization, one policy group, and no access control.
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";

export const ORGANIZATION = "acme";

const STACKS_PER_PAGE = 100;

type ExportFault = "error" | "hang" | "cut-short";

interface Stack {
  checkpoint: object;
  isForbidden?: boolean;
  /** Set while an update runs. */
  update?: { engineHasExported: boolean };
  /** The id of the update, refresh or destroy that holds the stack. A preview holds nothing. */
  heldBy?: string;
}

interface Request {
  method: string;
  path: string;
  isPackExport?: boolean;
  /** What the CLI said of its surroundings when it began an operation, such as `ci.system`. */
  metadata?: { message: string; environment: Record<string, string> };
}

interface Pack {
  name: string;
  displayName: string;
  versionTag: string;
  version: number;
  readme?: string;
  policies: {
    name: string;
    displayName?: string;
    enforcementLevel?: string;
    severity?: string;
    remediationSteps?: string;
    configSchema?: { properties: Record<string, object> };
  }[];
  tarball?: Buffer;
}

class HttpError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

function found<T>(value: T | undefined): T {
  if (value === undefined) throw new HttpError(404, "Not found");
  return value;
}

function send(response: http.ServerResponse, body: Buffer, fault?: ExportFault) {
  if (fault === "error") throw new HttpError(500, "Internal server error");
  if (fault === "hang") return;
  response.setHeader("content-length", body.length);
  if (fault === "cut-short") response.write(body.subarray(0, body.length >> 1), () => response.destroy());
  else response.end(body);
}

// Its own inverse. Enough that a search of the state for a secret finds nothing.
const scramble = (base64: string) => Buffer.from(Buffer.from(base64, "base64").map((byte) => ~byte)).toString("base64");

export class FakeCloud {
  /** Every request so far. */
  readonly requests: Request[] = [];
  /** One entry for each audit event that a decryption left. */
  readonly decryptions: { commandName?: string; secretName?: string }[] = [];
  readonly packs: Pack[] = [];
  /** Spoils the pack's exports, and no others, until it is unset. */
  exportFault?: ExportFault;
  /** Answers 409 to a preview of a stack that an update holds. */
  refusesPreviewDuringUpdate = false;
  /** The optional features that the backend says it has. */
  capabilities: { capability: string; version?: number }[] = [];
  readonly #stacks = new Map<string, Stack>();
  readonly #enabled = new Map<string, { versionTag?: string; config?: object }>();
  readonly #server = http.createServer((request, response) => void this.#serve(request, response));
  #updateCount = 0;

  static async start() {
    const cloud = new FakeCloud();
    await once(cloud.#server.listen(0, "127.0.0.1"), "listening");
    return cloud;
  }

  get url() {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** What a CLI needs to use this backend. The service encrypts, so there is no passphrase. */
  get env() {
    return { PULUMI_BACKEND_URL: this.url, PULUMI_ACCESS_TOKEN: "pul-dummy", PULUMI_CONFIG_PASSPHRASE: undefined };
  }

  /** Adds a stack with this export as its state, or one that is listed and cannot be read. */
  addStack(project: string, name: string, checkpoint: object | "forbidden") {
    const isForbidden = checkpoint === "forbidden";
    this.#stacks.set(`${project}/${name}`, { checkpoint: isForbidden ? {} : checkpoint, isForbidden });
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  async #serve(incoming: http.IncomingMessage, response: http.ServerResponse) {
    const { pathname, searchParams } = new URL(incoming.url!, this.url);
    const request: Request = { method: incoming.method!, path: pathname };
    this.requests.push(request);
    try {
      const raw = await buffer(incoming);
      const content = incoming.headers["content-encoding"] === "gzip" ? gunzipSync(raw) : raw;
      const answer = pathname === "/api/user/stacks" ? this.#pageOfStacks(searchParams) : this.#route(request, content);
      const body = Buffer.isBuffer(answer) ? answer : Buffer.from(JSON.stringify(answer));
      send(response, body, request.isPackExport ? this.exportFault : undefined);
    } catch (error) {
      response.statusCode = error instanceof HttpError ? error.code : 400;
      response.end(JSON.stringify({ code: response.statusCode, message: (error as Error).message }));
    }
  }

  #route(request: Request, raw: Buffer): object {
    const { method, path } = request;
    const [, area, ...rest] = path
      .replace(/^\/api/, "")
      .split("/")
      .map(decodeURIComponent);
    if (area === "tarballs") return this.#tarball(method, Number(rest[0]), raw);
    // Every ESC environment is empty. Its definition comes as YAML.
    if (rest.includes("environments")) return method === "POST" ? { id: "1" } : { properties: {} };
    const body = raw.length > 0 ? JSON.parse(raw.toString()) : {};
    if (area === "stacks") return found(this.#stackRoute(request, rest.slice(1), body));
    if (area === "orgs") return found(this.#policyRoute(method, rest.slice(1), body));
    return found(
      {
        "/api/user": { githubLogin: "tester", organizations: [{ githubLogin: ORGANIZATION }] },
        "/api/user/organizations/default": { gitHubLogin: ORGANIZATION },
        "/api/capabilities": { capabilities: this.capabilities },
      }[path],
    );
  }

  #pageOfStacks(query: URLSearchParams) {
    const all = [...this.#stacks.keys()]
      .map((key) => key.split("/"))
      .filter(([project]) => project === (query.get("project") ?? project))
      .map(([projectName, stackName]) => ({ orgName: ORGANIZATION, projectName, stackName }));
    const start = Number(query.get("continuationToken"));
    const end = start + STACKS_PER_PAGE;
    return { stacks: all.slice(start, end), continuationToken: end < all.length ? String(end) : undefined };
  }

  #stackRoute(request: Request, [project, name, ...rest]: string[], body) {
    const { method } = request;
    if (!name) {
      const checkpoint = { version: 3, deployment: {} };
      if (method === "POST") this.#stacks.set(`${project}/${body.stackName}`, { checkpoint });
      return {};
    }
    const stack = found(this.#stacks.get(`${project}/${name}`));
    const action = rest.join("/").replace(/^(update|preview|refresh|destroy)\/\d+/, "update/ID");
    switch (`${method} ${action}`) {
      case "GET ":
        return { orgName: ORGANIZATION, projectName: project, stackName: name, tags: {}, version: this.#updateCount };
      case "GET export":
        if (stack.isForbidden) throw new HttpError(403, "Forbidden");
        // The engine exports once in each update, before it starts the pack.
        request.isPackExport = stack.update?.engineHasExported ?? false;
        if (stack.update) stack.update.engineHasExported = true;
        return stack.checkpoint;
      case "POST encrypt":
        return { ciphertext: scramble(body.plaintext) };
      case "POST decrypt":
        return { plaintext: scramble(body.ciphertext) };
      case "POST batch-decrypt":
        // An old CLI sends null for a state with no secrets.
        return {
          plaintexts: Object.fromEntries((body.ciphertexts ?? []).map((text: string) => [text, scramble(text)])),
        };
      case "POST decrypt/log-decryption":
      case "POST decrypt/log-batch-decryption":
        this.decryptions.push(body);
        return {};
      case "POST preview":
      case "POST update":
      case "POST refresh":
      case "POST destroy": {
        const updateID = String(++this.#updateCount);
        request.metadata = body.metadata;
        if (action !== "preview" && !body.options?.dryRun) stack.heldBy = updateID;
        else if (stack.heldBy && this.refusesPreviewDuringUpdate)
          throw new HttpError(409, "Conflict: Another update is currently in progress.");
        return { updateID, requiredPolicies: this.#requiredPolicies() };
      }
      case "POST update/ID":
        stack.update = { engineHasExported: false };
        return { version: this.#updateCount, token: "dummy-lease" };
      case "POST update/ID/renew_lease":
        return { token: "dummy-lease" };
      case "PATCH update/ID/checkpoint":
        stack.checkpoint = { version: body.version, features: body.features, deployment: body.deployment };
        return {};
      case "POST update/ID/events/batch":
        return {};
      case "POST update/ID/complete":
        stack.update = undefined;
        if (stack.heldBy === rest[1]) stack.heldBy = undefined;
        return {};
    }
  }

  #policyRoute(method: string, [kind, name, , versionTag, action]: string[], body) {
    switch (`${method} ${kind} ${action ?? ""}`.trim()) {
      case "POST policypacks": {
        const version = this.packs.length + 1;
        this.packs.push({ ...body, version });
        return { version, uploadURI: `${this.url}/tarballs/${version}` };
      }
      case "POST policypacks complete":
        return {};
      case "GET policypacks":
        return { ...this.#pack(name, versionTag), tarball: undefined };
      case "GET policypacks schema": {
        const schemas = this.#pack(name, versionTag).policies.map((policy) => [policy.name, policy.configSchema]);
        return { configSchema: Object.fromEntries(schemas) };
      }
      case "GET policygroups":
        return { name, appliedPolicyPacks: this.#requiredPolicies() };
      case "PATCH policygroups":
        if (body.removePolicyPack) this.#enabled.delete(body.removePolicyPack.name);
        if (body.addPolicyPack) this.#enabled.set(body.addPolicyPack.name, body.addPolicyPack);
        return {};
    }
  }

  #tarball(method: string, version: number, raw: Buffer) {
    const pack = found(this.packs[version - 1]);
    if (method === "GET") return found(pack.tarball);
    pack.tarball = raw;
    return {};
  }

  /** Without a tag, the latest. */
  #pack(name: string, versionTag?: string) {
    return found(this.packs.findLast((pack) => pack.name === name && (!versionTag || pack.versionTag === versionTag)));
  }

  #requiredPolicies() {
    return [...this.#enabled].map(([name, { versionTag: wanted, config }]) => {
      const { displayName, version, versionTag } = this.#pack(name, wanted);
      return { name, displayName, version, versionTag, config, packLocation: `${this.url}/tarballs/${version}` };
    });
  }
}
