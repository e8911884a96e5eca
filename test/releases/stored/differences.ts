import { ask } from "./answers.ts";

/**
 * What a later version answers differently on purpose. Each entry is a pattern for the lines that `differencesIn` gives,
 * under a comment that says why.
 */
const INTENDED: RegExp[] = [
  // A Markdown export holds its images and whole results, where it had links to them.
  /\/export\?format=markdown: body is "# The long one /,
  // The release showed the key in the URL of `maps` to everyone. Only its owner reads it now.
  /^(?!owner )\w+ .*url is ".*\/maps\/mcp\?api_key=(\[masked\]|\{api_key\})", and was /,
  /^reviewer .*\/reviews\/.*\.text is ".*\/maps\/mcp\?api_key=\[masked\]", and was /,
  // That server also has the finding `key-in-url`.
  /(\/servers\/maps|^reviewer .*\/reviews\/91168b48-[\w-]+): body\.findings is a list of /,
];

/** These depend on the day of the test, or on a health check, which Madang may start while the test runs. */
const UNSTABLE = [
  /\/usage(\/deployment)?: body\.today\.(used|resetsAt) /,
  /\.health\.checkedAt /,
  /\/health: body\.days/,
];

/** Asks today's Madang each recorded question, and describes each place where its answer has lost or changed something. */
export async function differencesIn(answers, people) {
  const lines: string[] = [];
  for (const [question, recorded] of Object.entries(answers)) {
    const today = await ask(people, question);
    // A health check during the test is added to the end of a server's history.
    if (question.endsWith("/health")) today.body.checks?.splice(recorded.body.checks.length);
    lines.push(...lossesOf(withoutSamples(recorded), withoutSamples(today)).map((loss) => `${question}: ${loss}`));
  }
  return lines.filter((line) => ![...UNSTABLE, ...INTENDED].some((pattern) => pattern.test(line)));
}

/** What `recorded` holds and `today` does not. An object may have more fields, but a list may not have more items. */
export function lossesOf(recorded, today, path = ""): string[] {
  if (recorded === today) return [];
  const kindOf = (value) => (Array.isArray(value) ? `a list of ${value.length}` : value && typeof value);
  if (!recorded || typeof recorded !== "object" || kindOf(recorded) !== kindOf(today)) {
    const show = (value) =>
      Array.isArray(value) ? kindOf(value) : (JSON.stringify(value)?.slice(0, 200) ?? "missing");
    return [`${path} is ${show(today)}, and was ${show(recorded)}`];
  }
  return Object.keys(recorded).flatMap((key) => lossesOf(recorded[key], today[key], path ? `${path}.${key}` : key));
}

/**
 * The sample servers come with the code, so a later version may have others, or other tools on them. This
 * leaves them out of the market, the registry API, the gateway's tools and the categories.
 */
function withoutSamples(answer) {
  const isSample = ({ sample, server, name, servers }) =>
    sample === true ||
    server?.remotes?.[0]?.url.includes("/samples/") ||
    name?.startsWith?.("calculator__") ||
    // Every category but this one is a sample's.
    (typeof servers === "number" && name !== "Recorded");
  return JSON.parse(JSON.stringify(answer), (_key, value) =>
    Array.isArray(value) ? value.filter((item) => !isSample(item ?? {})) : value,
  );
}
