import assert from "node:assert/strict";
import { readDay, whyNoDay } from "../../lib/settings/dates";

describe("a day in the settings", () => {
  const spellings = [
    ...["2099-01-31", "2099/01/31", "2099.1.31", "20990131", " 2099-1-31 ", "2099-Jan-31", "31/01/2099", "1/31/2099"],
    ...["31 Jan 2099", "31-JAN-2099", "31st January 2099", "31. January 2099", "Jan 31, 2099", "Jan. 31 2099"],
  ];
  for (const text of spellings) it(`is read from "${text}"`, () => assert.equal(readDay(text), "2099-01-31"));

  it("is read where both orders give the same day, and with the year first", () => {
    assert.deepEqual(["02/02/2099", "2099/01/02", "1 Sept 2099"].map(readDay), [
      "2099-02-02",
      "2099-01-02",
      "2099-09-01",
    ]);
  });

  const refused = {
    "01/02/2099": /ambiguous: it may mean 2099-01-02 or 2099-02-01/,
    "1.2.2099": /ambiguous: it may mean 2099-01-02 or 2099-02-01/,
    "31/01/99": /ambiguous: its year needs four digits/,
    "30 Feb 2099": /not a date/,
    "2099/31/01": /not a date/,
    "31 Janvier 2099": /not a date/,
    "Jan 2099": /not a date/,
    "2099-01-31T12:00": /not a date/,
    "": /not a date/,
  };
  for (const [text, why] of Object.entries(refused)) {
    it(`is refused as "${text}", by name`, () => {
      assert.equal(readDay(text), undefined);
      assert.match(whyNoDay(text), why);
      assert.ok(whyNoDay(text).includes(`"${text}"`));
    });
  }
});
