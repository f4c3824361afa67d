// The pack without the policy SDK, for a CLI that starts it as an executable (the engine's NewPolicyAnalyzer).
import { POLICIES } from "../../policies";
import type { Finding } from "../model/finding";
import type { Bag } from "../properties/value";
import type { PolicyConfig } from "../settings/config";
import { mergeLayers } from "../settings/layers";
import { exitWith } from "../pulumi/host/cli-process";
import { packageVersion } from "../pulumi/installation";
import { encodeStruct } from "../pulumi/wire/struct";
import {
  declarationOf,
  firstActivePolicy,
  isApplicable,
  isEnabled,
  NOT_APPLICABLE,
  PACK,
  policyNamed,
} from "./declarations";
import { serveGrpc, type Handler } from "../pulumi/wire/grpc-server";
import { packInfoMessage, pluginInfoMessage, resourceMessage, verdictMessage } from "./messages";
import { Session } from "./session";

/** The numbers on the wire. */
const LEVEL = { advisory: 0, mandatory: 1, disabled: 2 };
const SEVERITY = { low: 1, medium: 2, high: 3, critical: 4 };
const RESOURCE_POLICY = 1;

const EMPTY = Buffer.alloc(0);

/** Serves until the engine ends the process. */
export async function servePack(): Promise<void> {
  const defaults = mergeLayers(POLICIES);
  const methods = Object.entries(methodsOf(new Session(defaults, true), defaults));
  const port = await serveGrpc(new Map(methods.map(([name, handler]) => [`/pulumirpc.Analyzer/${name}`, handler])));
  exitWith(process.ppid);
  process.stdout.write(`${port}\n`);
}

/** In the order in which the engine calls them. */
function methodsOf(session: Session, defaults: ReadonlyMap<string, PolicyConfig>): Record<string, Handler> {
  /** A pack whose policies are all disabled does nothing. Before `Configure`, the session reports that it cannot check. */
  const isActive = () => !session.configs || firstActivePolicy(session) !== undefined;
  return {
    Handshake: () => EMPTY,
    ConfigureStack(request) {
      session.configureStack(request);
      return EMPTY;
    },
    GetPluginInfo: () => pluginInfoMessage.encode({ version: packageVersion() }),
    GetAnalyzerInfo: () => packInfo(defaults),
    async Configure(request) {
      session.configure(request);
      await session.configured();
      return EMPTY;
    },
    Remediate(request) {
      session.remediate(resourceMessage.decode(request));
      return EMPTY;
    },
    async Analyze(request) {
      if (!isActive()) return verdict([], session);
      const resource = resourceMessage.decode(request);
      if (session.configs) session.analyze(resource);
      return verdict(await session.resourceFindings(resource.urn), session);
    },
    async AnalyzeStack(request) {
      if (!isActive()) return verdict([], session);
      if (session.configs) session.analyzeStack(request);
      return verdict(await session.stackFindings(), session);
    },
    Cancel: () => EMPTY,
  };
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

function verdict(findings: readonly Finding[], session: Session): Buffer {
  if (findings.length === 0 && session.hasStack) return EMPTY;
  const diagnostics = findings.map(({ policy: policyName, message, urn, level }) => {
    const policy = policyNamed(policyName);
    return {
      policyName,
      packName: PACK.name,
      packVersion: packageVersion(),
      description: policy?.description,
      severity: policy && SEVERITY[policy.severity],
      level: LEVEL[level],
      message,
      urn,
    };
  });
  const notApplicable = POLICIES.filter((policy) => isEnabled(policy, session) && !isApplicable(policy, session)).map(
    ({ name }) => ({ policyName: name, reason: NOT_APPLICABLE }),
  );
  return verdictMessage.encode({ diagnostics, notApplicable });
}
