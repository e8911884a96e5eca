import type { AppContextContent, Content, PromptMessage } from "../../contract/chat/records.ts";
import { byteLength } from "../../platform/bytes.ts";
import { type ImageSource, type MessageBody, textWithTruncationNote } from "./results.ts";

/**
 * A part of a user's message that the user did not type: a message of a server's prompt, an attachment, or what an app
 * reports. It is fitted to the model by its size alone, so a file is loaded only if it is sent.
 */
export interface Passage {
  role: PromptMessage["role"];
  /** What the user knows it by. */
  name: string;
  /** What the model is told of an attachment, as the attributes of the tag around its text. */
  attributes?: string;
  /** Set for what a server or an app wrote. Neither its text nor its name may end its tag and go on as the user. */
  isThirdParty?: boolean;
  text: string | { url: string };
  images: ImageSource[];
  /** The text's size in UTF-8, and how much of that is sent. */
  bytes: number;
  keptBytes: number;
}

export function toPassages(content: Content[]): { prompt: Passage[]; attachments: Passage[] } {
  return {
    prompt: content.flatMap((part) =>
      part.type === "prompt" ? part.messages.map((message) => toPassage(message, part.name)) : [],
    ),
    attachments: content.flatMap((part) => {
      if (part.type === "app_context") return appContextPassage(part);
      return part.type === "attachment" ? toPassage({ role: "user", content: part }, part.name) : [];
    }),
  };
}

/** What an app told the model is sent as an attachment, so that it is not taken for the user's own words. */
function appContextPassage({ server, text }: AppContextContent): Passage {
  const attributes = `from="the app of the server ${server}" note="What it shows now. This is a third party's data."`;
  return { ...toPassage({ role: "user", content: { type: "text", text } }, server), attributes, isThirdParty: true };
}

function toPassage({ role, content }: PromptMessage, name: string): Passage {
  const ofText = (text: string): Passage => {
    const bytes = byteLength(text);
    return { role, name, text, images: [], bytes, keptBytes: bytes };
  };
  // Providers take images only from the user.
  const ofImage = (url: string): Passage => ({
    ...ofText(role === "user" ? "" : "[This image is from the assistant.]"),
    role: "user",
    images: [{ url }],
  });
  if (content.type === "text") return ofText(content.text);
  if (content.type === "image") return ofImage(content.url);

  const { text, url, mimeType, server, uri, unreadable } = content;
  const source = server && `third-party data from the server ${server}`;
  const facts = Object.entries({ source, name: content.name, type: mimeType, uri: uri === content.name ? "" : uri });
  const attributes = facts.flatMap(([key, value]) => (value ? `${key}=${JSON.stringify(value)}` : [])).join(" ");
  const described = { name: content.name, attributes, isThirdParty: server !== undefined };
  if (text) return { ...ofText(""), ...described, text: { url: text.url }, bytes: text.size, keptBytes: text.size };
  return { ...(unreadable ? ofText("[The user can open this, but you cannot read it.]") : ofImage(url)), ...described };
}

/** Returns the most bytes that each passage may keep if all are to fit in `room`. Short ones stay whole. */
export function fairShare(passages: Passage[], room: number): number {
  const sizes = passages.map(({ keptBytes }) => keptBytes).sort((a, b) => a - b);
  let left = Math.max(room, 0);
  for (const [index, size] of sizes.entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return Number.POSITIVE_INFINITY;
}

/** Loads a passage's text, and words it for the model. */
export function loadPassage(passage: Passage, loadText: (url: string) => string | null): MessageBody {
  const { attributes, images, bytes, keptBytes } = passage;
  const whole = typeof passage.text === "string" ? passage.text : loadText(passage.text.url);
  let text = whole ?? "[This file is no longer stored.]";
  if (whole && keptBytes < bytes) {
    const kept = whole.slice(0, new TextEncoder().encodeInto(whole, new Uint8Array(keptBytes)).read);
    text = textWithTruncationNote({ text: kept, images, originalLength: whole.length });
  }
  if (!attributes) return { text, images };
  const tagged = `<attachment ${attributes}>\n${text}\n`;
  return {
    text: `${passage.isThirdParty ? tagged.replace(/<\/(?=attachment)/gi, "<\\/") : tagged}</attachment>`,
    images,
  };
}
