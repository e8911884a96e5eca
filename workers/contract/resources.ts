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

/** `truncated` says that the server has more than the limits of one list allow. */
export const ResourceList = z.object({
  resources: z.array(Resource),
  templates: z.array(ResourceTemplate),
  truncated: z.boolean(),
});
export type ResourceList = z.infer<typeof ResourceList>;

export const ReadResourceResult = z.object({ contents: z.array(ResourceContents) });
export type ReadResourceResult = z.infer<typeof ReadResourceResult>;

export const Prompt = BaseMetadata.extend({
  arguments: z.array(BaseMetadata.extend({ required: z.boolean().optional() })).default([]),
}).meta({ id: "Prompt" });
export type Prompt = z.infer<typeof Prompt>;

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
