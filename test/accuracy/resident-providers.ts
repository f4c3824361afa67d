// The scripted providers, for measurements that start hundreds of them. One copy of each serves every run, keeps no log,
// and shares its memory with the measurement. Each plugin here is a shell script that prints the port.
import fs from "node:fs";
import path from "node:path";
import { serveMethods } from "../testbed/provider";
import { providerMethods } from "../testbed/provider/methods";
import { DEFAULT_VERSION } from "../testbed/resources";
import type { TestStack } from "../testbed/stack";
import { SCRIPTS } from "./clusters";

export class ResidentProviders {
  /** The names of the resources whose Create fails. */
  readonly createFails: string[] = [];
  /** The names of the resources for which a Delete has arrived. */
  readonly destroyed: string[] = [];
  readonly #servers: { stop(): void }[] = [];

  /** `adapt` may add to the scripted methods, or stand in front of them. */
  async install(stack: TestStack, scripts: Record<string, object> = SCRIPTS, adapt = (methods) => methods) {
    for (const [name, script] of Object.entries(scripts)) {
      const plugin = { name, version: DEFAULT_VERSION };
      const settings = { plugin, script: { ...script, createFails: this.createFails }, store: stack.store, fault: {} };
      const port = await this.#serve(adapt(providerMethods(settings)));
      const file = path.join(stack.installProvider(name), `pulumi-resource-${name}`);
      fs.writeFileSync(file, `#!/bin/sh\necho ${port}\nexec sleep 3600\n`);
    }
  }

  stop() {
    for (const server of this.#servers) server.stop();
  }

  async #serve(methods: object) {
    const server = await serveMethods(methods, (method, request) => {
      if (method === "Delete") this.destroyed.push(request.getUrn().split("::").at(-1));
    });
    this.#servers.push(server);
    return server.port;
  }
}
