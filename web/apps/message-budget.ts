/** The largest message that an app may send, in about the characters of its JSON. */
export const MAX_MESSAGE_CHARACTERS = 1_000_000;

/** What an app may send within one window of time. An app that animates its height sends 60 messages a second. */
const WINDOW = { ms: 5000, messages: 1000, characters: 10_000_000 };

type MessageVerdict = "allowed" | "too_large" | "too_many";

/** Returns the function that judges each message of one app, before anything else reads it. */
export function openMessageBudget(now = Date.now): (message: unknown) => MessageVerdict {
  let spent = { since: now(), messages: 0, characters: 0 };
  return (message) => {
    if (now() - spent.since >= WINDOW.ms) spent = { since: now(), messages: 0, characters: 0 };
    const size = measure(message);
    spent.messages++;
    spent.characters += size ?? MAX_MESSAGE_CHARACTERS;
    if (spent.messages > WINDOW.messages || spent.characters > WINDOW.characters) return "too_many";
    return size === null ? "too_large" : "allowed";
  };
}

/**
 * Measures a message, or returns null if it is too large or is not JSON. The count stops at the limit, because a small
 * posted value can refer to one object many times and so have JSON of any length.
 */
function measure(message: unknown): number | null {
  let size = 0;
  try {
    JSON.stringify(message, (key, value) => {
      size += 1 + key.length + (typeof value === "string" ? value.length : 0);
      if (size > MAX_MESSAGE_CHARACTERS) throw new RangeError("The message is too large.");
      return value;
    });
    return size;
  } catch {
    return null;
  }
}
