import { MAX_STATE_MB, type Gap, type PreviewFailure, type ProviderFailure, type StateFailure } from "../model/oracle";
import { MAX_DEPTH } from "../properties/value";
import type { Message } from "./message";
import { command, listed, pathText, word } from "./text";

const SET_DIRECTORY = "set REPLACE_GUARD_PROJECT_DIR to the directory that holds Pulumi.yaml";
const RAISE_TIMEOUT = "run again, or give it more seconds with REPLACE_GUARD_TIMEOUT";

type CauseAndRemedy = readonly [cause: string, remedy: string];

export const problemOf = (cause: string, remedy: string): string => `${cause}. To fix it: ${remedy}.`;

function stateGap(why: StateFailure, stack: string): CauseAndRemedy {
  const byHand = `run ${command("stack export", stack)} in the project to see why`;
  const texts: Record<StateFailure, CauseAndRemedy> = {
    "no-directory": [
      "the project's directory cannot be found on this system, so the stack's backend is not known",
      SET_DIRECTORY,
    ],
    "wrong-project": ["REPLACE_GUARD_PROJECT_DIR holds no Pulumi.yaml for this project", SET_DIRECTORY],
    failed: ["the stack's state could not be exported", byHand],
    timeout: ["the export of the stack's state did not finish in time", RAISE_TIMEOUT],
    unreadable: ["the export of the stack's state is cut short or is not a Pulumi state", byHand],
    "too-large": [`the stack's state is larger than the limit of ${MAX_STATE_MB} MB`, "split the stack"],
  };
  return texts[why];
}

function providerGap(why: ProviderFailure, plugin: string, call = "a call"): CauseAndRemedy {
  const provider = `the provider ${word(plugin)}`;
  const retry = "run again. If it recurs, pulumi preview without the pack may show the provider's error";
  const texts: Record<ProviderFailure, CauseAndRemedy> = {
    missing: [
      `${provider} is missing: the pack cannot find its plugin`,
      "install it with pulumi install, then run again",
    ],
    "no-directory": [
      `${provider} runs in the project's directory, which cannot be found on this system`,
      SET_DIRECTORY,
    ],
    "no-port": [`${provider} printed something other than its port when it started`, retry],
    crashed: [`${provider} crashed during ${call}`, retry],
    timeout: [`${provider} did not answer ${call} in time`, RAISE_TIMEOUT],
    refused: [`${provider} answered ${call} with an error, which is withheld as it may quote values`, retry],
  };
  return texts[why];
}

const OVERLAPPED =
  "the pack's own preview failed, although this one did not. Pulumi may keep your program running meanwhile, so a lock or a port that it holds would be in the way";
const RELEASE = "have the program let go of such things once it has declared its resources";

const ENGINE_GAPS: Record<PreviewFailure, CauseAndRemedy> = {
  "switched-off": [
    'it is not in the program, and with "askEngine": "never" the pack cannot tell whether --target or --exclude keeps it',
    "run without those flags, or take askEngine out of the pack's guard-settings",
  ],
  "stopped-at-protect": [
    "Pulumi's preview stops at a protected resource that would be deleted, and plans nothing after it",
    "keep that resource, or unprotect it in an update of its own",
  ],
  "no-replacement-steps": [
    "a resource is deleted first, and what leaves the program along with it is not listed",
    "run the preview with --show-replacement-steps",
  ],
  "other-command": [
    "this Pulumi command can delete resources, and the pack can get a plan only for preview, up and destroy",
    "make the change in the program and run pulumi up, or set REPLACE_GUARD_OVERRIDE to a reason for this one run",
  ],
  "coherence-window": [
    "the run has --coherence-window, so its stack references may read outputs that the pack's own preview would not",
    'run without that flag, or set "askEngine": "never" in guard-settings, which still checks each step',
  ],
  "stack-busy-in-destroy": [
    "the backend refused the pack's own preview with 409 Conflict, because an operation holds the stack",
    "run replace-guard destroy without --run-program, which previews before its destroy starts",
  ],
  "stack-busy": [
    "the backend refused the pack's own preview with 409 Conflict, because an update holds the stack",
    "run replace-guard up --yes, which previews before its update starts",
  ],
  "hidden-flags": [
    "this system hides the flags of the Pulumi command, so the pack cannot run a preview like it",
    "run it as replace-guard up or replace-guard preview, which tell the pack their flags",
  ],
  passphrase: [
    "the pack's own preview needs the passphrase, and one typed at the prompt does not reach a policy",
    "set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE, or run replace-guard up, which asks for it",
  ],
  failed: [
    "the pack's own preview failed before it got that far",
    'run pulumi preview with the same flags to see why. If the program cannot be previewed, set "askEngine": "never" ' +
      "under guard-settings: the pack then checks each step, but sees a delete only once it is done",
  ],
  "failed-beside-program": [
    OVERLAPPED,
    `${RELEASE}. Or judge a saved preview: pulumi preview --json --show-replacement-steps | replace-guard check -`,
  ],
  "left-to-update": [`${OVERLAPPED}. The update will ask again, before its program starts`, RELEASE],
  timeout: [
    "the pack's own preview did not finish in time",
    "run again, or give it more seconds with REPLACE_GUARD_PREVIEW_TIMEOUT",
  ],
  "too-large": [`the pack's own preview printed more than the limit of ${MAX_STATE_MB} MB`, "split the stack"],
};

const PACK_GAPS: Record<Extract<Gap, { kind: "pack" }>["why"], CauseAndRemedy> = {
  "too-deep": [
    `a property is nested deeper than the limit of ${MAX_DEPTH} levels`,
    "pass that property as a JSON string",
  ],
  "runs-differ": [
    "this preview shows a new identity for it, as for a replace, and no input or plan explains that. " +
      "An option that policies are not shown, such as replacementTrigger, may differ from run to run",
    "look for its replace among the steps of this preview, and give that option the value that it was deployed with",
  ],
  "unseen-flags": [
    "this system hides the flags of the Pulumi command, so a replace by --replace or --refresh would not be seen",
    "run it as replace-guard up, or pass those flags as PULUMI_OPTION_REPLACE and PULUMI_OPTION_REFRESH",
  ],
  "not-hooked": [
    "@pulumi/policy does not show replace-guard the engine's requests. The pack may have two copies of it, or a version that is too new",
    "run npm dedupe in the pack. If that does not help, upgrade replace-guard or pin @pulumi/policy to 1.21.0",
  ],
  error: [
    "replace-guard met an error of its own",
    "run again with REPLACE_GUARD_DEBUG=1, and report what that prints. REPLACE_GUARD_OVERRIDE lets one run through",
  ],
};

export function gapWording(gap: Gap, stack: string): CauseAndRemedy {
  switch (gap.kind) {
    case "state":
      return stateGap(gap.why, stack);
    case "provider":
      return providerGap(gap.why, gap.plugin, gap.call);
    case "secrets": {
      const secrets = gap.paths ? `the old value of ${listed(gap.paths.map(pathText))} is` : "its old secrets are";
      return gap.why === "passphrase"
        ? [
            `${secrets} encrypted, and a passphrase typed at the prompt does not reach a policy`,
            "set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE",
          ]
        : [
            `${secrets} encrypted and could not be decrypted`,
            `run ${command("stack export", stack, "--show-secrets")} in private to see why`,
          ];
    }
    case "engine":
      return ENGINE_GAPS[gap.why];
    case "pack":
      return PACK_GAPS[gap.why];
  }
}

export function gapMessage(headline: Message["headline"], gap: Gap, stack: string): Message {
  const [cause, remedy] = gapWording(gap, stack);
  return { headline, cause, fixes: [{ aim: "repair", text: `${remedy}.` }] };
}

export const policyFailed = (policy: string): Message =>
  gapMessage(`The policy ${policy} could not finish its check.`, { kind: "pack", why: "error" }, "");
