// The pack without the policy SDK, for a CLI that starts it as an executable (the engine's NewPolicyAnalyzer).
import { POLICIES } from "../../policies";
import type { Bag } from "../properties/value";
import { exitWith } from "../pulumi/host/cli-process";
import { packageVersion } from "../pulumi/installation";
import { serveGrpc, type Handler } from "../pulumi/wire/grpc-server";
import { encodeStruct } from "../pulumi/wire/struct";
import type { PolicyConfig } from "../settings/config";
import { mergeLayers } from "../settings/layers";
import { lazy } from "../util/memo";
import { declarationOf, LEVEL, PACK, SEVERITY } from "./declarations";
import { packInfoMessage, pluginInfoMessage } from "./messages";
import { Session } from "./session";

/** The number of a resource policy on the wire. */
const RESOURCE_POLICY = 1;

/** Serves until the engine ends the process. */
export async function servePack(): Promise<void> {
  const defaults = mergeLayers(POLICIES);
  const acknowledge = () => Buffer.alloc(0);
  const methods = Object.entries<Handler>({
    Handshake: acknowledge,
    GetPluginInfo: () => pluginInfoMessage.encode({ version: packageVersion() }),
    GetAnalyzerInfo: lazy(() => packInfo(defaults)),
    ...new Session(defaults).methods,
  });
  const port = await serveGrpc(new Map(methods.map(([name, handler]) => [`/pulumirpc.Analyzer/${name}`, handler])));
  exitWith(process.ppid);
  process.stdout.write(`${port}\n`);
}

function packInfo(defaults: ReadonlyMap<string, PolicyConfig>): Buffer {
  const policies = POLICIES.map((policy) => {
    const { enforcementLevel, severity, configSchema, ...texts } = declarationOf(policy, defaults);
    // As JSON, since a Struct cannot hold `undefined`.
    const properties = encodeStruct(JSON.parse(JSON.stringify(configSchema.properties)) as Bag);
    return {
      ...texts,
      type: RESOURCE_POLICY,
      level: LEVEL[enforcementLevel],
      severity: SEVERITY[severity],
      configSchema: { properties },
    };
  });
  return packInfoMessage.encode({ ...PACK, version: packageVersion(), supportsConfig: true, policies });
}
