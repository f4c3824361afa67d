import type { EngineEvent, StepEventMetadata } from "@pulumi/pulumi/automation";

const COLOUR_DIRECTIVE = /<\{%.*?%\}>/g;

/**
 * The document that `pulumi preview --json` would have printed for these events, with both `--show` flags.
 * This mirrors the CLI's `ShowPreviewDigest`. Events that end early give no summary, which the reader refuses.
 */
export function documentFromEvents(events: readonly EngineEvent[]): object {
  const steps = events.flatMap(({ resourcePreEvent }) => resourcePreEvent?.metadata ?? []);
  const summary = events.findLast(({ summaryEvent }) => summaryEvent)?.summaryEvent;
  const deletedSoFar = new Set<string | undefined>();
  return {
    config: events.find(({ preludeEvent }) => preludeEvent)?.preludeEvent?.config,
    steps: steps.map((step) => {
      if (step.op === "delete-replaced" && !step.old?.delete) deletedSoFar.add(step.urn);
      return stepFrom(step, step.op === "replace" && deletedSoFar.has(step.old?.urn));
    }),
    diagnostics: events.flatMap(({ diagnosticEvent }) => {
      if (diagnosticEvent?.severity !== "error") return [];
      const { urn, prefix = "", message, severity } = diagnosticEvent;
      return [{ urn, severity, message: (prefix + message).replace(COLOUR_DIRECTIVE, "") }];
    }),
    duration: summary?.durationSeconds,
    changeSummary: summary?.resourceChanges,
  };
}

/** Events do not carry `pendingReplacement`, by which the document marks a replace that deletes first. */
function stepFrom(step: StepEventMetadata, deletesFirst: boolean): object {
  const detailed = Object.entries(step.detailedDiff ?? {});
  return {
    op: step.op,
    urn: step.urn,
    oldState: step.old ? { ...stateFrom(step.old), pendingReplacement: deletesFirst } : undefined,
    newState: step.new ? stateFrom(step.new) : undefined,
    isFromEvents: true,
    diffReasons: step.diffs,
    replaceReasons: step.keys,
    detailedDiff: Object.fromEntries(detailed.map(([path, { diffKind }]) => [path, { kind: diffKind }])),
  };
}

/** An event has an empty value where the document leaves the key out. */
function stateFrom(state: object): object {
  const isEmpty = (value: unknown) => !value || (typeof value === "object" && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(state).filter(([, value]) => !isEmpty(value)));
}
