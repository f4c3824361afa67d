import { codecs, type Entry } from "../pulumi/wire/codec";

const codec = codecs(`
  message Options {
    bool protect = 1; repeated string ignoreChanges = 2; bool deleteBeforeReplace = 3;
    bool deleteBeforeReplaceDefined = 4; repeated string aliases = 6; string parent = 8;
  }
  message Provider { string urn = 3; }
  message Urns { repeated string urns = 1; }
  message Dependency { string key = 1; Urns value = 2; }
  message Resource {
    string type = 1; optional bytes properties = 2; string urn = 3; string name = 4; Options options = 5;
    Provider provider = 6; string parent = 7; repeated string dependencies = 8;
    repeated Dependency propertyDependencies = 9;
  }
  message Stack { repeated Resource resources = 1; }
  message RawStack { repeated bytes resources = 1; }
  message PolicyConfig { int32 level = 1; optional bytes properties = 2; }
  message PolicyEntry { string key = 1; PolicyConfig value = 2; }
  message Configure { repeated PolicyEntry policies = 1; }
  message Text { string key = 1; string value = 2; }
  message ConfigureStack {
    string stack = 1; string project = 2; string organization = 3; bool dryRun = 4; repeated string secretKeys = 6;
    repeated Text config = 7; repeated Text tags = 8;
  }
  message Policy { string name = 1; }
  message Info { string name = 1; repeated Policy policies = 3; string version = 4; }
`);

interface Options {
  readonly protect: boolean;
  readonly ignoreChanges: readonly string[];
  readonly deleteBeforeReplace: boolean;
  readonly deleteBeforeReplaceDefined: boolean;
  readonly aliases: readonly string[];
  readonly parent: string;
}

/** The request of `Analyze` and `Remediate`, and each resource in that of `AnalyzeStack`. */
export interface ResourceMessage {
  readonly type: string;
  readonly properties: Uint8Array | null;
  readonly urn: string;
  readonly name: string;
  readonly options: Partial<Options> | null;
  readonly provider: { readonly urn: string } | null;
  readonly parent: string;
  readonly dependencies: readonly string[];
  readonly propertyDependencies: readonly Entry<{ readonly urns: readonly string[] } | null>[];
}

export const resourceMessage = codec<ResourceMessage>("Resource");
export const stackMessage = codec<{ resources: readonly ResourceMessage[] }>("Stack");
export const rawStackMessage = codec<{ resources: readonly Uint8Array[] }>("RawStack");
export const infoMessage = codec<{ name: string; version: string; policies: readonly { name: string }[] }>("Info");

export const configureMessage = codec<{
  policies: readonly Entry<{ level: number; properties: Uint8Array | null } | null>[];
}>("Configure");

export const configureStackMessage = codec<{
  stack: string;
  project: string;
  organization: string;
  dryRun: boolean;
  secretKeys: readonly string[];
  config: readonly Entry<string>[];
  tags: readonly Entry<string>[];
}>("ConfigureStack");

const responseCodec = codecs(`
  message Schema { bytes properties = 1; }
  message Policy {
    string name = 1; string displayName = 2; string description = 3; int32 level = 5; Schema configSchema = 6;
    int32 type = 7; int32 severity = 8; string remediationSteps = 11;
  }
  message Pack {
    string name = 1; string displayName = 2; repeated Policy policies = 3; string version = 4;
    bool supportsConfig = 5; string description = 7; repeated string tags = 10;
  }
  message Plugin { string version = 1; }
  message Diagnostic {
    string policyName = 1; string packName = 2; string packVersion = 3; string description = 4; string message = 5;
    int32 level = 7; string urn = 8; int32 severity = 9;
  }
  message NotApplicable { string policyName = 1; string reason = 2; }
  message Verdict { repeated Diagnostic diagnostics = 2; repeated NotApplicable notApplicable = 3; }
`);

interface PolicyInfo {
  name: string;
  displayName: string;
  description: string;
  level: number;
  configSchema: { properties: Uint8Array };
  type: number;
  severity: number;
  remediationSteps: string;
}

export const packInfoMessage = responseCodec<{
  name: string;
  displayName: string;
  policies: readonly PolicyInfo[];
  version: string;
  supportsConfig: boolean;
  description: string;
  tags: readonly string[];
}>("Pack");

export const pluginInfoMessage = responseCodec<{ version: string }>("Plugin");

interface Diagnostic {
  policyName: string;
  packName: string;
  packVersion: string;
  description?: string;
  message: string;
  level: number;
  urn?: string;
  severity?: number;
}

/** The response of `Analyze` and `AnalyzeStack`. */
export const verdictMessage = responseCodec<{
  diagnostics: readonly Diagnostic[];
  notApplicable: readonly { policyName: string; reason: string }[];
}>("Verdict");
