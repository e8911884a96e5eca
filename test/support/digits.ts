import * as fc from "fast-check";

/** Numbers that `JSON.parse` and `JSON.stringify` together would change. */
export const ODD_NUMBERS = [
  ...["9007199254740993", "-9223372036854775808", "12345678901234567890123", "0.1234567890123456789"],
  ...["1e400", "1e-400", "-0", "1.10", "1.0", "1E3", "0.0000001"],
];

const number = fc.oneof(
  fc.constantFrom(...ODD_NUMBERS),
  fc.stringMatching(/^-?(0|[1-9][0-9]{0,24})(\.[0-9]{1,22})?([eE][+-]?[0-9]{1,3})?$/),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
  fc.integer().map(String),
);
const string = fc.string({ unit: fc.constantFrom(...'a한😀"\\\n,:[{ ', "1.0", "9007199254740993"), maxLength: 6 });

/** Arbitrary JSON in which every number is raw, so that `JSON.stringify` gives its exact text. */
export const exactJson = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    { arbitrary: number.map((text) => JSON.rawJSON(text)), weight: 3 },
    string,
    fc.constantFrom(true, false, null, { rawJSON: "1.0" }),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(string, tie("value"), { maxKeys: 4, noNullPrototype: true }),
  ),
})).value;

/** An object of many arbitrary values and every odd number, which is enough for one request to test a path. */
export function sampleJson(seed: number, count = 60) {
  const odd = ODD_NUMBERS.map((text) => JSON.rawJSON(text));
  return { id: odd[0], odd, values: fc.sample(exactJson, { seed, numRuns: count }) };
}

/** Parses JSON with every number raw. It shares no code with the product's parser, which it is there to check. */
export function parseExactly(text: string) {
  return JSON.parse(text, (_key, value, { source }) => (typeof value === "number" ? JSON.rawJSON(source) : value));
}
