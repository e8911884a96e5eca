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

export const FilledPrompt = z.object({
  description: z.string().optional(),
  messages: z.array(z.object({ role: z.enum(["user", "assistant"]), content: McpContent })),
});
export type FilledPrompt = z.infer<typeof FilledPrompt>;
