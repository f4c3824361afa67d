// Takes the advice in findings, as a reader would: the printed text goes into the program unchanged.
import { resourcesIn } from "../wording/reading";

interface Printed {
  message: string;
}

const perResource = (findings: Printed[]) => findings.flatMap(({ message }) => resourcesIn(message));

/** The code that findings tell the reader to add, by the name of the resource whose options it goes in. */
export function adviceIn(findings: Printed[]): Record<string, string> {
  const pastes = perResource(findings).flatMap(({ name, text }) => {
    const [, target = name, code] =
      /To keep it: .*add to (?:its options|the options of (\S+)): (.*)$/m.exec(text) ?? [];
    return code ? [[target, code]] : [];
  });
  return Object.fromEntries(pastes);
}

/** The code that findings give in place of an `ignoreChanges` entry, by the name of its resource. */
export function respellingsIn(findings: Printed[]): Record<string, string> {
  const pastes = perResource(findings).flatMap(({ name, text }) => {
    const [, code] = /(?:write:|Written as) ("(?:[^"\\]|\\.)*")/.exec(text) ?? [];
    return code ? [[name, code]] : [];
  });
  return Object.fromEntries(pastes);
}

/** The command that approves the change to `name`. In a group that is the one shown, with the resource's own key put in. */
export function approvalFor(findings: Printed[], name: string): string {
  const { text } = perResource(findings).find((one) => one.name === name && one.text.includes("approve-"))!;
  const [, command, shown] = /If you mean it: (.*approve-(\S+) .*)/.exec(text)!;
  const [own] = new RegExp(`\\b\\w{9}/\\w+/${name}(?:/[^\\s,)]+)?(?=[\\s,)]|$)`).exec(text)!;
  return command.replace(shown, own);
}

/** A program from `body`, in which each `/*name*\/` is a place for that resource's advice. */
export function programWith(body: string, pastes: Record<string, string> = {}) {
  return `
    const pulumi = require("@pulumi/pulumi");
    class Custom extends pulumi.CustomResource {
      constructor(type, name, inputs, options) { super(type, name, inputs, { version: "1.0.0", ...options }); }
    }
    class Component extends pulumi.ComponentResource {}
    ${body.replace(/\/\*([\w-]+)\*\//g, (_, name) => pastes[name] ?? "")}`;
}
