import { z } from "zod";
import { Auth, AuthInput, Credentials } from "../credentials/auth.ts";
import { Problem } from "../errors.ts";
import { PROTOCOL_VERSIONS } from "../limits.ts";
import { App } from "../protocol/apps.ts";
import { Tool } from "../protocol/mcp.ts";
import { PromptDefinition, TemplateDefinition } from "../protocol/resources.ts";
import { Finding } from "./findings.ts";

/** An inspection lists its stages in this order, up to and including the one that failed. */
export const InspectionStage = z.object({
  name: z.enum(["address", "reach", "http", "auth", "handshake", "tools"]),
  ok: z.boolean(),
});
export type InspectionStage = z.infer<typeof InspectionStage>;

export const ServerInfo = z.looseObject({
  name: z.string(),
  version: z.string(),
  title: z.string().optional(),
  description: z.string().optional(),
  websiteUrl: z.string().optional(),
  icons: z.array(z.looseObject({ src: z.string() })).optional(),
});
export type ServerInfo = z.infer<typeof ServerInfo>;

export const PinnedProtocol = z
  .enum(PROTOCOL_VERSIONS)
  .nullable()
  .meta({ description: "The only revision of MCP that is spoken with the server. Null detects it." });
export type PinnedProtocol = z.infer<typeof PinnedProtocol>;

export const NewInspection = z.object({
  url: z.string().max(2000),
  /** This is read only if it has `parameters` or takes a client. Without it, each name in `credentials` is a header's. */
  auth: AuthInput.optional(),
  credentials: Credentials.optional(),
  pinnedProtocol: PinnedProtocol.optional(),
});
export type NewInspection = z.infer<typeof NewInspection>;

export const Inspection = z
  .object({
    ok: z.boolean(),
    /** The URL as it was understood: trimmed, with a scheme, and without the keys that were in its query. */
    url: z.string(),
    problem: Problem.nullable(),
    stages: z.array(InspectionStage),
    protocolVersion: z.string().nullable(),
    serverInfo: ServerInfo.nullable(),
    instructions: z.string().nullable(),
    auth: Auth,
    /** What else the server may want, when its refusal does not show that `auth` is the only way. */
    alternativeAuth: Auth.nullable(),
    tools: z.array(Tool),
    prompts: z.array(PromptDefinition),
    resourceTemplates: z.array(TemplateDefinition),
    apps: z.array(App),
    findings: z.array(Finding),
  })
  .meta({ id: "Inspection" });
export type Inspection = z.infer<typeof Inspection>;
