import { z } from "zod";
import { Time } from "../common.ts";

/** An OAuth client chooses its own `name`. Only `returnsTo`, the origin or app that gets its tokens, can be trusted. */
const ClientIdentity = z.object({ name: z.string(), returnsTo: z.string() });

/** `GET /gateway/requests/{id}`, where the id is the `request` parameter of the page `/connect`. */
export const ConsentRequest = ClientIdentity.extend({
  /** The toolbox whose URL the client asked for. Its `name` is null if the caller has no such toolbox. */
  toolbox: z.object({ id: z.string(), name: z.string().nullable() }),
  expiresAt: Time,
});
export type ConsentRequest = z.infer<typeof ConsentRequest>;

/** `POST /gateway/requests/{id}/decision` */
export const ConsentDecision = z.object({ decision: z.enum(["approve", "deny"]) });
export type ConsentDecision = z.infer<typeof ConsentDecision>;

/** Where the browser goes after the decision. */
export const ConsentOutcome = z.object({ url: z.string() });

/** `GET /gateway/clients`; `DELETE /gateway/clients/{id}` revokes one. */
export const AuthorizedClient = ClientIdentity.extend({ id: z.string(), toolbox: z.string(), createdAt: Time }).meta({
  id: "AuthorizedClient",
});
export type AuthorizedClient = z.infer<typeof AuthorizedClient>;
