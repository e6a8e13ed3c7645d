import { expect, test } from "vitest";
import { isDay } from "../../src/base/text/calendar.js";

test.each(["2027-01-31", "2028-02-29"])("%s is a day", (text) => expect(isDay(text)).toBe(true));

test.each(["", "2027-02-29", "2027-04-31", "2027-13-01", "2027-1-31", "2027-01", "1 Jan 01", "2027-01-31 "])(
  "%j is not",
  (text) => expect(isDay(text)).toBe(false),
);
