// Users' text in Markdown. GitHub finds mentions, issue numbers and emoji after it has undone backslash escapes, so only
// code keeps them from acting.
import { inert } from "./text";

const fenceFor = (text: string, atLeast: number) =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), atLeast));

/** A block that `text` cannot close. */
export function fenced(text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}text\n${text}\n${fence}\n`;
}

function codeSpan(text: string): string {
  const [fence, space] = [fenceFor(text, 1), text.includes("`") ? " " : ""];
  return text && fence + space + text + space + fence;
}

/** A pipe ends a table's cell even inside code, and renderers disagree on how it is escaped there. */
const betweenPipes = (text: string, write: (part: string) => string) => text.split("|").map(write).join("&#124;");

/** `text` as code, on one line. It is safe in a table's cell. */
export const asCode = (text: string): string => betweenPipes(inert(text), codeSpan);

const PUNCTUATED = /^([("']*)(.*?)([)"'.,;:?!…]*)$/u;
/** `GH-12` is a link to an issue. */
const ORDINARY = /^(?!.*gh-\d)[\p{L}\p{M}\p{N}'’%–—-]*$/iu;

function proseWord(text: string): string {
  const [, before = "", core = text, after = ""] = PUNCTUATED.exec(text) ?? [];
  return ORDINARY.test(core) ? text : before + codeSpan(core) + after;
}

/** `text` on one line, with each word that is not ordinary as code. It is safe in a table's cell. */
export const asProse = (text: string): string =>
  betweenPipes(text, (part) => part.replace(/[^ ]+/g, (word) => proseWord(inert(word))));

export const folded = (summary: string, markdown: string): string =>
  `<details><summary>${summary}</summary>\n\n${markdown}\n</details>\n`;

/** Each part ends with a line break, or is empty. */
export const paragraphs = (...parts: string[]): string => parts.filter(Boolean).join("\n");

export const fitsIn = (bytes: number, text: string): boolean => Buffer.byteLength(text) <= bytes;

/** Shares out what is left of a report's room, to whatever asks first. */
export class Space {
  hasLeftOut = false;

  constructor(private bytes: number) {}

  /** Those of `texts` that fit, each with a line break. One that is too long does not crowd out the rest. */
  take(texts: readonly string[]): string[] {
    return texts.filter((text) => {
      const needed = Buffer.byteLength(text) + 1;
      const fits = needed <= this.bytes;
      if (fits) this.bytes -= needed;
      else this.hasLeftOut = true;
      return fits;
    });
  }
}
