import { codecs, type Codec, type Entry } from "../wire/codec";

const codec = codecs(`
  message Text { string key = 1; string value = 2; }
  message HandshakeRequest {
    string engineAddress = 1; optional string rootDirectory = 2; optional string programDirectory = 3;
    bool configureWithUrn = 4; bool supportsViews = 5;
  }
  message HandshakeResponse { bool acceptSecrets = 1; }
  message Parameter { string name = 1; string version = 2; bytes value = 3; }
  message ParameterizeRequest { Parameter value = 2; }
  message ParameterizeResponse {}
  message ConfigureRequest {
    repeated Text variables = 1; optional bytes args = 2; bool acceptSecrets = 3; bool acceptResources = 4;
    bool sendsOldInputs = 5; bool sendsOldInputsToDelete = 6; string id = 7; string urn = 8; string name = 9;
    string type = 10;
  }
  message ConfigureResponse { bool acceptSecrets = 1; }
  message CheckRequest { string urn = 1; optional bytes olds = 2; optional bytes news = 3; string name = 6; string type = 7; }
  message CheckFailure {}
  message CheckResponse { optional bytes inputs = 1; repeated CheckFailure failures = 2; }
  message DiffRequest {
    string id = 1; string urn = 2; optional bytes olds = 3; optional bytes news = 4; repeated string ignoreChanges = 5;
    optional bytes oldInputs = 6; string name = 7; string type = 8;
  }
  message PropertyDiff { int32 kind = 1; }
  message DiffEntry { string key = 1; PropertyDiff value = 2; }
  message DiffResponse {
    repeated string replaces = 1; bool deleteBeforeReplace = 3; int32 changes = 4; repeated string diffs = 5;
    repeated DiffEntry detailedDiff = 6; bool hasDetailedDiff = 7;
  }
  message ReadRequest {
    string id = 1; string urn = 2; optional bytes properties = 3; optional bytes inputs = 4; string name = 5;
    string type = 6;
  }
  message ReadResponse { string id = 1; optional bytes properties = 2; optional bytes inputs = 3; }
  message GetSchemaRequest { string subpackageName = 2; string subpackageVersion = 3; }
  message GetSchemaResponse { string schema = 1; }
  message ProgramInfo {
    string rootDirectory = 1; string programDirectory = 2; string entryPoint = 3; optional bytes options = 4;
  }
  message RunPluginRequest {
    string pwd = 1; string program = 2; repeated string args = 3; repeated string env = 4; ProgramInfo info = 5;
    string kind = 6; string name = 7;
  }
  message RunPluginResponse { optional bytes stdout = 1; }
`);

export interface Method<Request, Response> {
  readonly name: string;
  readonly path: string;
  readonly request: Codec<Request>;
  readonly response: Codec<Response>;
}

function method<Request, Response>(
  name: string,
  messages = name,
  service = "ResourceProvider",
): Method<Request, Response> {
  const path = `/pulumirpc.${service}/${name}`;
  return { name, path, request: codec(`${messages}Request`), response: codec(`${messages}Response`) };
}

type Struct = Uint8Array;

interface Named {
  id: string;
  urn: string;
  name: string;
  type: string;
}

interface DiffRequest extends Named {
  olds: Struct;
  oldInputs: Struct;
  news: Struct;
  ignoreChanges: readonly string[];
}

export interface DiffResponse {
  readonly replaces: readonly string[];
  readonly deleteBeforeReplace: boolean;
  readonly changes: number;
  readonly diffs: readonly string[];
  readonly detailedDiff: readonly Entry<{ readonly kind: number } | null>[];
  readonly hasDetailedDiff: boolean;
}

interface ConfigureRequest extends Named {
  variables: readonly Entry<string>[];
  args: Struct;
  acceptSecrets: boolean;
  acceptResources: boolean;
  sendsOldInputs: boolean;
  sendsOldInputsToDelete: boolean;
}

interface RunPluginRequest {
  pwd: string;
  program: string;
  args: readonly string[];
  env: readonly string[];
  info: { rootDirectory: string; programDirectory: string; entryPoint: string; options: Struct };
  kind: string;
  name: string;
}

/** Every call that the pack can make. None of them changes anything. */
export const METHODS = {
  handshake: method<
    {
      engineAddress: string;
      rootDirectory: string;
      programDirectory: string;
      configureWithUrn: boolean;
      supportsViews: boolean;
    },
    { acceptSecrets: boolean }
  >("Handshake"),
  parameterize: method<{ value: { name: string; version: string; value: Uint8Array } }, unknown>("Parameterize"),
  configure: method<ConfigureRequest, { acceptSecrets: boolean }>("Configure"),
  check: method<Named & { olds: Struct; news: Struct }, { inputs: Struct | null; failures: readonly unknown[] }>(
    "Check",
  ),
  diff: method<DiffRequest, DiffResponse>("Diff"),
  diffConfig: method<DiffRequest, DiffResponse>("DiffConfig", "Diff"),
  read: method<
    Named & { properties: Struct; inputs: Struct },
    { id: string; properties: Struct | null; inputs: Struct | null }
  >("Read"),
  getSchema: method<{ subpackageName: string; subpackageVersion: string }, { schema: string }>("GetSchema"),
  runPlugin: method<RunPluginRequest, { stdout: Uint8Array | null }>("RunPlugin", "RunPlugin", "LanguageRuntime"),
};
