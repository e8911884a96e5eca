import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { anonymousCaller } from "../../support/caller.ts";
import { sendToGateway } from "../../support/gateway.ts";
import { readEvents } from "../../support/turns.ts";
import { MADANG_URL } from "../world/addresses.ts";
import { byCookie, type Person } from "./people.ts";

/** What Madang answered, by question. A question is `<who> <path>`, such as `owner /api/v1/servers/notes`. */
export type Answers = Record<string, { status: number; body: unknown }>;

type People = Record<string, Person>;

/** The GET routes that show nothing stored, or that change something. */
const NOT_READ = [
  "/health",
  "/openapi.json",
  "/gateway/requests/{id}",
  "/links/{name}/socket",
  "/toolbox/{slug}/authorize",
  "/toolbox/{slug}/prompts",
  "/toolbox/{slug}/resources",
];

/** Puts one question to Madang. For the path `/mcp` it lists the person's tools at the gateway. */
export async function ask(people: People, question: string) {
  const [who, path] = question.split(" ");
  const madang = { url: MADANG_URL };
  if (path === "/mcp") {
    const { status, message } = await sendToGateway(madang, people[who].token, "tools/list");
    return { status, body: message.result };
  }
  const response = await (who === "stranger" ? anonymousCaller(madang) : byCookie(people[who])).fetch(path);
  return { status: response.status, body: await bodyOf(response) };
}

async function bodyOf(response: Response) {
  const type = response.headers.get("content-type") ?? "";
  if (response.ok && response.url.includes("/files/")) {
    return {
      type,
      sha256: createHash("sha256")
        .update(await response.bytes())
        .digest("hex"),
    };
  }
  // The wording of an error may change, and its code may not.
  if (!response.ok) return (await response.json()).error.code;
  if (type.includes("event-stream")) return readEvents(response).all();
  return type.includes("json") ? response.json() : response.text();
}

/** Reads all that each person can read, and some of what they cannot. Fails if a GET route of `openapi` is left out. */
export async function readEverything(people: People, openapi): Promise<Answers> {
  const answers: Answers = {};

  async function readFromRoot(who: string, path: string) {
    answers[`${who} ${path}`] ??= await ask(people, `${who} ${path}`);
    return answers[`${who} ${path}`].body;
  }
  const read = (who: string, path: string) => readFromRoot(who, `/api/v1${path}`);
  async function readEach(who: string, prefix: string, paths: string[]) {
    for (const path of paths) await read(who, prefix + path);
  }

  async function readServer(slug: string) {
    const path = `/servers/${slug}`;
    await readEach("owner", path, ["", "/health", "/usage", "/log", "/tests/cases", "/tests/report"]);
    for (const who of ["stranger", "member", "reviewer"]) await readEach(who, path, ["", "/revisions"]);
    for (const { revision } of (await read("owner", `${path}/revisions`)).items) {
      await readEach("owner", `${path}/revisions/${revision}`, ["", "/diff"]);
    }
    for (const { id } of (await read("owner", `${path}/tests/runs`)).items)
      await read("owner", `${path}/tests/runs/${id}`);
  }

  async function readDialogue(who: string, path: string) {
    await readEach(who, path, ["", "/events", "/trace", "/export?format=json", "/export?format=markdown"]);
    for (const { id } of (await read(who, `${path}/turns`)).items) await read(who, `${path}/trace?turn=${id}`);
    const records = JSON.stringify(await read(who, `${path}/records`));
    for (const file of records.match(/\/files\/[\w-]+/g) ?? []) await read(who, path + file);
    await readEach("owner", path, ["", "/records"]);
  }

  await readEach("stranger", "", ["/instance", "/categories", "/servers?sort=newest", "/servers?q=notebook"]);
  await readEach("stranger", "/servers", ["?category=Recorded", "/deleted"]);
  for (const path of ["/v0.1/servers", "/oauth/client/calendar", "/.well-known/oauth-protected-resource/mcp"]) {
    await readFromRoot("stranger", path);
  }
  await readEach("admin", "", ["/users", "/invitations", "/usage/deployment", "/servers/overflow"]);
  await readEach("reviewer", "", ["/suspensions", "/review-log?limit=100"]);
  for (const status of ["pending", "approved", "rejected", "withdrawn"]) {
    for (const { id } of (await read("reviewer", `/reviews?status=${status}`)).items)
      await read("reviewer", `/reviews/${id}`);
  }
  for (const { slug } of (await read("owner", "/servers?mine=true")).items) await readServer(slug);
  for (const who of Object.keys(people).filter((who) => who !== "absent")) {
    await readEach(who, "", ["/me", "/me/export", "/tokens", "/models", "/model-keys", "/usage"]);
    await readEach(who, "", ["/toolbox", "/gateway/clients", "/dialogues?q=picture"]);
    await readFromRoot(who, "/mcp");
    for (const { id } of (await read(who, "/dialogues")).items) await readDialogue(who, `/dialogues/${id}`);
  }

  assert.deepEqual(unreadRoutes(answers, openapi), [], "Read these routes in readEverything, or add them to NOT_READ.");
  return answers;
}

function unreadRoutes(answers: Answers, { paths }) {
  const answered = Object.keys(answers).filter((question) => answers[question].status === 200);
  return Object.keys(paths).filter((route) => {
    const pattern = new RegExp(` /api/v1${route.replace(/\{\w+\}/g, "[^/]+")}(\\?|$)`);
    return paths[route].get && !NOT_READ.includes(route) && !answered.some((question) => pattern.test(question));
  });
}
