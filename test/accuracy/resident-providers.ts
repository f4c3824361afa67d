// The scripted providers, served from this process. A generated stack starts hundreds of providers, and a Node process
// for each would cost more than all the rest. Each plugin here is a shell script that prints the port.
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { ResourceProviderService } from "@pulumi/pulumi/proto/provider_grpc_pb";
import { providerMethods } from "../testbed/provider/methods";
import { DEFAULT_VERSION } from "../testbed/resources";
import { unary, unimplemented } from "../testbed/rpc";
import type { TestStack } from "../testbed/stack";
import { SCRIPTS } from "./clusters";

export class ResidentProviders {
  /** The names of the resources whose Create fails. */
  readonly createFails: string[] = [];
  /** The names of the resources for which a Delete has arrived. */
  readonly destroyed: string[] = [];
  readonly #servers: Server[] = [];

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
    for (const server of this.#servers) server.forceShutdown();
  }

  #serve(methods: object) {
    const handler = (method: string) =>
      unary((request) => {
        if (method === "delete") this.destroyed.push(request.getUrn().split("::").at(-1));
        return (methods[method] ?? unimplemented)(request);
      });
    const server = new Server({ "grpc.enable_channelz": 0 });
    this.#servers.push(server);
    const handlers = Object.keys(ResourceProviderService).map((method) => [method, handler(method)]);
    server.addService(ResourceProviderService, Object.fromEntries(handlers));
    return promisify(server.bindAsync.bind(server))("127.0.0.1:0", ServerCredentials.createInsecure());
  }
}
