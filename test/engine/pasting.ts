// Takes the advice in findings, as a reader would: the printed text goes into the program unchanged.
interface Printed {
  message: string;
}

/** The code that findings tell the reader to add, by the name of the resource whose options it goes in. */
export function adviceIn(findings: Printed[]): Record<string, string> {
  const pastes = findings.flatMap(({ message }) => {
    const [, target, code] = /^To keep it: .*add to (?:its options|the options of (\S+)): (.*)$/m.exec(message) ?? [];
    const [, subject] = /^(\S+) \(.*\) will be/m.exec(message) ?? [];
    return code ? [[target ?? subject, code]] : [];
  });
  return Object.fromEntries(pastes);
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
