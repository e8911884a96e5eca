import { z } from "zod";
import { Auth } from "../credentials/auth.ts";
import { Explained } from "../errors.ts";

/** A server found in a config file, in the shape that registering takes. It holds none of the file's secrets. */
export const ImportedServer = z.object({
  name: z.string(),
  url: z.string(),
  auth: Auth,
  description: z.string().optional(),
  /** What the import changed or left out, for the user to read before registering. */
  notes: z.array(z.string()).optional(),
  /** The same notes, each with its reason. */
  noteExplanations: z.array(Explained).optional(),
});
export type ImportedServer = z.infer<typeof ImportedServer>;

/** The command that links a stdio server. It reads `variables` from the environment, as it does `MADANG_TOKEN`. */
export const LinkCommand = z.object({ command: z.string(), variables: z.array(z.string()) });
export type LinkCommand = z.infer<typeof LinkCommand>;

/** Here `reason` is a sentence, and `explanation` names the reason. */
export const SkippedServer = z.object({
  name: z.string(),
  reason: z.string(),
  explanation: Explained,
  link: LinkCommand.optional(),
});
export type SkippedServer = z.infer<typeof SkippedServer>;

export const ParsedImport = z
  .object({ servers: z.array(ImportedServer), skipped: z.array(SkippedServer) })
  .meta({ id: "ParsedImport" });
export type ParsedImport = z.infer<typeof ParsedImport>;
