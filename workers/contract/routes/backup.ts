import { z } from "zod";
import type { RouteTable } from "./declaration.ts";

export const BACKUP_ROUTES = {
  "POST /backup/challenges": {
    summary: "Get a challenge for madang backup or madang restore",
    access: "public",
    rate: "sign-ins",
    status: 201,
    response: z.object({ challenge: z.string() }),
  },
  "POST /backup/steps": {
    summary: "Take a step of a backup or a restore, encrypted under MADANG_SECRET and a challenge",
    access: "public",
    rate: "none",
    query: z.object({ challenge: z.string().max(100), number: z.coerce.number().int().min(1), name: z.string() }),
    consumes: "application/octet-stream",
    produces: ["application/octet-stream"],
  },
} satisfies RouteTable;
