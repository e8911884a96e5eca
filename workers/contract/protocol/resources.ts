import { z } from "zod";
import { McpContent, ResourceContents } from "./mcp.ts";

const BaseMetadata = z.object({ name: z.string(), title: z.string().optional(), description: z.string().optional() });

export const Resource = BaseMetadata.extend({
  uri: z.string(),
  mimeType: z.string().optional(),
  size: z.number().optional(),
}).meta({ id: "Resource" });

export const ResourceTemplate = BaseMetadata.extend({ uriTemplate: z.string(), mimeType: z.string().optional() }).meta({
  id: "ResourceTemplate",
});

/** A resource template as its server defines it, and as a revision holds it. */
export const TemplateDefinition = z.looseObject(ResourceTemplate.shape).meta({ id: "TemplateDefinition" });
export type TemplateDefinition = z.infer<typeof TemplateDefinition>;

/** `truncated` says that the server has more than the limits of one list allow. */
export const ResourceList = z.object({
  resources: z.array(Resource),
  templates: z.array(ResourceTemplate),
  truncated: z.boolean(),
});
export type ResourceList = z.infer<typeof ResourceList>;

export const ReadResourceResult = z.object({ contents: z.array(ResourceContents) });
export type ReadResourceResult = z.infer<typeof ReadResourceResult>;

const PromptArgument = BaseMetadata.extend({ required: z.boolean().optional() });

export const Prompt = BaseMetadata.extend({ arguments: z.array(PromptArgument).default([]) }).meta({ id: "Prompt" });
export type Prompt = z.infer<typeof Prompt>;

/** A prompt as its server defines it, and as a revision holds it. Fields that Madang does not know are kept. */
export const PromptDefinition = BaseMetadata.extend({ arguments: z.array(PromptArgument.loose()).optional() })
  .loose()
  .meta({ id: "PromptDefinition" });
export type PromptDefinition = z.infer<typeof PromptDefinition>;

export const PromptList = z.object({ prompts: z.array(Prompt), truncated: z.boolean() });
export type PromptList = z.infer<typeof PromptList>;

export const PromptRequest = z.object({
  name: z.string().max(1000),
  arguments: z.record(z.string(), z.string()).default({}),
});
export type PromptRequest = z.infer<typeof PromptRequest>;

/** A request to complete one argument of a prompt, or one variable of a resource template. */
export const CompletionRequest = z.strictObject({
  ref: z.discriminatedUnion("type", [
    z.object({ type: z.literal("ref/prompt"), name: PromptRequest.shape.name }),
    z.object({ type: z.literal("ref/resource"), uri: z.string().max(8000) }),
  ]),
  argument: z.object({ name: z.string().max(1000), value: z.string() }),
  /** The values of the other arguments, by which a server may narrow this one's. */
  context: z.object({ arguments: z.record(z.string(), z.string()).optional() }).optional(),
});
export type CompletionRequest = z.infer<typeof CompletionRequest>;

export const Completion = z.object({
  values: z.array(z.string()),
  total: z.number().optional(),
  hasMore: z.boolean().optional(),
});
export type Completion = z.infer<typeof Completion>;

/** Names one resource of one server. */
export const ResourceRef = z.object({ server: z.string().max(200), uri: z.string().min(1).max(8000) });
export type ResourceRef = z.infer<typeof ResourceRef>;

export const FilledPrompt = z.object({
  description: z.string().optional(),
  messages: z.array(z.object({ role: z.enum(["user", "assistant"]), content: McpContent })),
});
export type FilledPrompt = z.infer<typeof FilledPrompt>;
