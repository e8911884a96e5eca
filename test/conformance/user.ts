// The client that the conformance suite starts. It speaks no MCP: it does with the server at the given URL what a
// user would, through Madang's HTTP API, and the same for every scenario but for choosing the grant type.
import { signUp } from "../support/caller.ts";
import { followSignIn } from "../support/sign-in.ts";

/** How often this user signs in before giving up on a server that is never satisfied. */
const MAX_SIGN_INS = 3;
const EXAMPLES = { number: 2, integer: 2, boolean: true, string: "text", array: [], object: {} };

const [productUrl, serverUrl] = process.argv.slice(2);
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const user = await signUp({ url: productUrl });
let signIns = 0;

async function api(method: "get" | "post", path: string, body?: unknown) {
  const answer = await user[method](path, body);
  console.log(method, path, answer.status, JSON.stringify(answer.body));
  if (answer.status >= 300) throw new Error(answer.body.error.message);
  return answer.body;
}

async function signIn(slug: string) {
  if (++signIns > MAX_SIGN_INS) throw new Error("The server keeps asking for a sign-in.");
  const landing = await followSignIn(user, slug);
  if (landing.searchParams.has("error")) throw new Error(`The sign-in ended at ${landing}`);
}

async function register() {
  if (process.env.MCP_CONFORMANCE_SCENARIO?.includes("client-credentials")) return registerWithClient();
  const inspection = await api("post", "/inspections", { url: serverUrl });
  // A user who holds no key tries a sign-in, also where the server does not advertise one.
  const auth = inspection.auth.type === "none" ? undefined : oauth();
  const { slug } = await api("post", "/servers", { url: serverUrl, auth });
  if (auth) await signIn(slug);
  return api("get", `/servers/${slug}`);
}

/** A user who was given a client for a program chooses the grant type that needs no browser. */
function registerWithClient() {
  const { client_id: clientId, client_secret: clientSecret, private_key_pem: privateKey } = context;
  const credentials = { clientId, clientSecret, privateKey, algorithm: context.signing_algorithm };
  return api("post", "/servers", {
    url: serverUrl,
    auth: { type: "oauth", grantType: "client_credentials" },
    credentials,
  });
}

function oauth() {
  return { type: "oauth", clientId: context.client_id, clientSecret: context.client_secret };
}

/** Makes up values for the fields of a schema that are required and have no default. */
function fillIn({ properties = {}, required = [] }) {
  const missing = required.filter((name) => properties[name]?.default === undefined);
  return Object.fromEntries(missing.map((name) => [name, EXAMPLES[properties[name]?.type ?? "string"]]));
}

async function call(server: string, tool: string, values: unknown) {
  const dialogue = `/dialogues/${(await api("post", "/dialogues", {})).id}`;
  let { last } = await api("post", `${dialogue}/turns`, { call: { server, tool, arguments: values } });
  while (last.type === "input_required") {
    const [{ id, kind, schema }] = last.requests;
    if (kind === "auth") await signIn(server);
    const answer = { requestId: id, action: "accept", content: schema && fillIn(schema) };
    ({ last } = await api("post", `${dialogue}/answers`, answer));
  }
}

async function browse(slug: string) {
  const [{ offers }] = (await api("get", "/toolbox")).items;
  const { resources = [] } = offers.resources ? await api("get", `/toolbox/${slug}/resources`) : {};
  for (const { uri } of resources) await api("post", `/toolbox/${slug}/resources/read`, { uri });
  const { prompts = [] } = offers.prompts ? await api("get", `/toolbox/${slug}/prompts`) : {};
  for (const { name } of prompts) await api("post", `/toolbox/${slug}/prompts/get`, { name });
}

let server = await register();
if (server.tools.length === 0 && signIns > 0) {
  const [{ problem }] = (await api("post", "/toolbox/refresh")).items;
  if (problem) await signIn(server.slug);
  server = await api("get", `/servers/${server.slug}`);
}
const calls =
  context.toolCalls ?? server.tools.map(({ name, inputSchema }) => ({ name, arguments: fillIn(inputSchema) }));
for (const { name, arguments: values } of calls) await call(server.slug, name, values);
await browse(server.slug);
