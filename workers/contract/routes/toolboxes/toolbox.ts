import { PageQuery, pageOf } from "../../common.ts";
import {
  Completion,
  CompletionRequest,
  FilledPrompt,
  PromptList,
  PromptRequest,
  ReadResourceResult,
  ResourceList,
} from "../../protocol/resources.ts";
import { AuthorizedClient, ConsentDecision, ConsentOutcome, ConsentRequest } from "../../toolboxes/gateway.ts";
import { AuthorizeQuery, Binding, BindingChanges, CheckedBinding, ResourceRequest } from "../../toolboxes/toolbox.ts";
import type { RouteTable } from "../declaration.ts";

/** The routes for a user's toolbox, and for the clients that use it through the gateway. */
export const TOOLBOX_ROUTES = {
  "GET /toolbox": { summary: "List your toolbox", access: "user", query: PageQuery, response: pageOf(Binding) },
  "PUT /toolbox/{slug}": {
    summary: "Add a server to your toolbox, or change its settings or your keys",
    access: "user",
    body: BindingChanges,
    response: Binding,
  },
  "DELETE /toolbox/{slug}": {
    summary: "Remove a server, and your credential unless another toolbox has the server",
    access: "user",
  },
  "DELETE /toolbox/{slug}/credentials": {
    summary: "Disconnect: forget your credential, and keep the server and its settings",
    access: "user",
  },
  "POST /toolbox/refresh": {
    summary: "Contact every server in your toolbox, and give each one's state",
    access: "user",
    rate: "inspections",
    response: pageOf(CheckedBinding),
  },
  "GET /toolbox/{slug}/resources": {
    summary: "List a server's resources and resource templates",
    access: "user",
    rate: "inspections",
    response: ResourceList,
  },
  "POST /toolbox/{slug}/resources/read": {
    summary: "Read a resource",
    access: "user",
    rate: "inspections",
    body: ResourceRequest,
    response: ReadResourceResult,
  },
  "GET /toolbox/{slug}/prompts": {
    summary: "List a server's prompts",
    access: "user",
    rate: "inspections",
    response: PromptList,
  },
  "POST /toolbox/{slug}/prompts/get": {
    summary: "Fill in a prompt",
    access: "user",
    rate: "inspections",
    body: PromptRequest,
    response: FilledPrompt,
  },
  "POST /toolbox/{slug}/completions": {
    summary: "Suggest values for an argument of a prompt or a resource template",
    access: "user",
    rate: "completions",
    body: CompletionRequest,
    response: Completion,
  },
  "GET /toolbox/{slug}/authorize": {
    summary: "Start an OAuth sign-in at a server's provider",
    access: "user",
    rate: "inspections",
    query: AuthorizeQuery,
    status: 302,
  },
  "GET /gateway/requests/{id}": {
    summary: "Say which client asks to use your toolbox",
    access: "user",
    response: ConsentRequest,
  },
  "POST /gateway/requests/{id}/decision": {
    summary: "Approve or deny a client",
    access: "user",
    body: ConsentDecision,
    response: ConsentOutcome,
  },
  "GET /gateway/clients": {
    summary: "List the clients that you authorized",
    access: "user",
    query: PageQuery,
    response: pageOf(AuthorizedClient),
  },
  "DELETE /gateway/clients/{id}": { summary: "Revoke a client's access", access: "user" },
} satisfies RouteTable;
