// Adds a line to a program so that it runs before any resource is declared. Each gives undefined if it finds no safe place.

function inserted(source: string, at: number, line: string): string | undefined {
  const before = source.slice(0, at);
  if (!/^\uFEFF?$/.test(before) && !before.endsWith("\n")) return undefined;
  return `${before}${line}${source.includes("\r\n") ? "\r\n" : "\n"}${source.slice(at)}`;
}

/** The end of the last `staysFirst` at the top of a file. A comment after that belongs to the statement below it. */
function endOfPreamble(source: string, staysFirst: RegExp, comment: RegExp): number {
  const piece = new RegExp(String.raw`(^\uFEFF|[ \t]*\r?\n|${staysFirst.source})|${comment.source}`, "gy");
  const last = [...source.matchAll(piece)].findLast(([, stays]) => stays !== undefined);
  return last ? last.index + last[0].length : 0;
}

export function withNodeLine(source: string, line: string): string | undefined {
  const staysFirst = /(?:#!|\/\/\/|\/\/\s*@ts-(?:no)?check|["']use [\w ]+["'];?[ \t]*(?=\/\/|\r?\n)).*\r?\n/;
  const comment = /[ \t]*(?:\/\/.*\r?\n|\/\*[^]*?\*\/[ \t]*(?:\r?\n)?)/;
  return inserted(source, endOfPreamble(source, staysFirst, comment), line);
}

export function withPythonLine(source: string, line: string): string | undefined {
  const docstring = /[rRuU]?(?:"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''|"[^"\n]*"|'[^'\n]*')/;
  const future = /from __future__ import (?:\([^)]*\)|[\w, ]+)/;
  const staysFirst = new RegExp(
    String.raw`(?:#!.*|#.*coding[:=].*|(?:${docstring.source}|${future.source})[ \t]*(?:#.*)?)\r?\n`,
  );
  const at = endOfPreamble(source, staysFirst, /#.*\r?\n/);
  return source.includes("from __future__", at) ? undefined : inserted(source, at, line);
}

/** The call goes first in the function that is given to `pulumi.Run`, written in place or declared in the same file. */
export function withGoLine(source: string): string | undefined {
  const [run, another] = source.matchAll(/^([ \t]*)pulumi\.Run\((\w+)/gm);
  if (!run || another) return undefined;
  const [, indent = "", name = ""] = run;
  const start = name === "func" ? String.raw`[ \t]*pulumi\.Run\(func` : `func ${name}`;
  const header = String.raw`^${start}\(([a-zA-Z]\w*) \*pulumi\.Context\) (?:error|\(\w+ error\)) \{[ \t]*(?://.*)?\r?\n`;
  const found = new RegExp(header, "m").exec(source);
  if (!found) return undefined;
  return inserted(
    source,
    found.index + found[0].length,
    `${name === "func" ? indent : ""}\treplaceGuard(${found[1] ?? ""})`,
  );
}
