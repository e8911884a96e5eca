import { join } from "node:path";

/**
 * The public messages that the OpenAPI document does not describe. Each has its file in `workers/contract/`, the name
 * that its schema is exported under, and whether Madang receives it (`request`) or sends it (`response`).
 */
const MESSAGES = {
  "turn event": ["events.ts", "TurnEvent", "response"],
  "frame to madang link": ["link.ts", "RequestFrame", "response"],
  "frame from madang link": ["link.ts", "ResponseFrame", "request"],
  "POST /api/auth/sign-up/email": ["accounts.ts", "SignUp", "request"],
  "POST /api/auth/sign-in/email": ["accounts.ts", "SignIn", "request"],
  "POST /api/auth/sign-in/social": ["accounts.ts", "SocialSignIn", "request"],
  "POST /api/auth/change-password": ["accounts.ts", "PasswordChange", "request"],
  "POST /api/auth/reset-password": ["accounts.ts", "PasswordReset", "request"],
};

/** The JSON Schema of each of those messages in `checkout`. */
export async function describeMessages(checkout: string) {
  const messages = {};
  for (const [name, [file, exported, direction]] of Object.entries(MESSAGES)) {
    const { [exported]: schema } = await import(join(checkout, "workers/contract", file));
    if (!schema) throw new Error(`${file} does not export ${exported}. Give MESSAGES the schema's new name.`);
    const io = direction === "request" ? "input" : "output";
    messages[name] = { direction, schema: schema.toJSONSchema({ io, unrepresentable: "any" }) };
  }
  return messages;
}
