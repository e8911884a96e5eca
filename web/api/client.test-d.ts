// `npm run typecheck` is what runs this test. It fails when a line that is marked as an error is accepted.
import { apiUrl } from "../../workers/contract/routes/calls.ts";
import { callApi, callSignIn, fetchApi } from "./client.ts";
import { getAllPages } from "./pagination.ts";

const params = { slug: "calculator" };

const server = await callApi("PATCH /servers/{slug}", { params, body: { name: "Calculator" } });
server.revision satisfies number;
// @ts-expect-error The answer has no such field.
server.version;

// @ts-expect-error There is no such path.
callApi("GET /server/{slug}", { params });
// @ts-expect-error The path has no such method.
callApi("PUT /servers/{slug}", { params });
// @ts-expect-error The path parameters are missing.
callApi("GET /servers/{slug}");
// @ts-expect-error One path parameter is missing.
callApi("GET /servers/{slug}/tests/runs/{id}", { params });
// @ts-expect-error The body is missing.
callApi("PATCH /servers/{slug}", { params });
// @ts-expect-error The body has no such field.
callApi("PATCH /servers/{slug}", { params, body: { name: "Calculator", title: "Calculator" } });
// @ts-expect-error The route takes no body.
callApi("POST /servers/{slug}/refresh", { params, body: { force: true } });

const servers = await getAllPages("GET /servers", { query: { mine: true } });
servers[0]?.slug satisfies string | undefined;
// @ts-expect-error An item of the list has no such field.
servers[0]?.tools;
// @ts-expect-error The query has no such parameter.
getAllPages("GET /servers", { query: { mine: true, owner: "me" } });
// @ts-expect-error The route is not a list.
getAllPages("GET /instance");

// @ts-expect-error The body of a streamed route has no such field.
fetchApi("POST /dialogues/{id}/turns", { params: { id: "1" }, body: { text: "Hello", message: "Hello" } });
// @ts-expect-error The query parameter has no such value.
apiUrl("GET /dialogues/{id}/export", { params: { id: "1" }, query: { format: "pdf" } });
// @ts-expect-error A link can only be to a GET route.
apiUrl("DELETE /me");
// @ts-expect-error The body of a sign-in route lacks its password.
callSignIn("POST /sign-in/email", { body: { email: "a@example.com" } });
