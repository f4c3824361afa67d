// Reads a day as people write it. `Date.parse` would guess: it takes 01/02/2099 for January, and 30 February for March.
import { quoted } from "../wording/text";

const MONTHS = "january february march april may june july august september october november december".split(" ");

const YEAR = "(?<year>\\d{4})";
const DAY = "(?<day>\\d\\d?)(?:st|nd|rd|th)?";
const MONTH = "(?<month>\\d\\d?|[a-z]{3,9})";
const BETWEEN = "(?:[-/. ]|[.,] )";

const FORMS = [
  [YEAR, MONTH, DAY].join(BETWEEN),
  [DAY, MONTH, YEAR].join(BETWEEN),
  [MONTH, DAY, YEAR].join(BETWEEN),
  `${YEAR}(?<month>\\d\\d)(?<day>\\d\\d)`,
].map((form) => new RegExp(`^${form}$`));

const monthNumber = (month: string) => Number(month) || MONTHS.findIndex((name) => name.startsWith(month)) + 1;

/** Each real day that the text can mean, as YYYY-MM-DD. */
function readingsOf(text: string): string[] {
  const days = FORMS.flatMap((form) => {
    const { year, month = "", day = "" } = form.exec(text.trim().toLowerCase())?.groups ?? {};
    const padded = [monthNumber(month), day].map((part) => String(part).padStart(2, "0"));
    return year === undefined ? [] : [[year, ...padded].join("-")];
  });
  return [...new Set(days)].filter((day) => (new Date(day).toJSON() as string | null)?.startsWith(day));
}

/** The day as YYYY-MM-DD. Undefined unless the text means exactly one. */
export function readDay(text: string): string | undefined {
  const [day, other] = readingsOf(text);
  return other === undefined ? day : undefined;
}

export function whyNoDay(text: string): string {
  const readings = readingsOf(text);
  const fault =
    readings.length > 1
      ? `ambiguous: it may mean ${readings.sort().join(" or ")}`
      : /^\d\d?([-/.]\d\d?){2}$/.test(text.trim())
        ? "ambiguous: its year needs four digits"
        : "not a date";
  return `is ${quoted(text)}, which is ${fault}. Write it as YYYY-MM-DD.`;
}
