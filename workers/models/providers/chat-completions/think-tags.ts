const [OPEN, CLOSE] = ["<think>", "</think>"];
/**
 * The most whitespace that is buffered while waiting for the opening tag. A model that is stuck may send nothing else.
 */
const MAX_BUFFERED_CHARACTERS = 100;

interface ThinkTagListener {
  emit(type: "text-delta" | "reasoning-delta", delta: string): void;
  /** Takes back the text so far, which has turned out to be reasoning. */
  withdrawText(): void;
  /** Whether the server has sent reasoning in a field of its own, so that its text is the answer. */
  hasReasoning(): boolean;
}

/**
 * Splits streamed text into reasoning and answer. A server with no reasoning parser leaves the reasoning in the text,
 * between `<think>` tags that may be split across deltas. Only a block at the very start counts, so an answer may still
 * mention the tags. Where a chat template has put the opening tag in the prompt, only the closing one arrives. The text
 * is not held back for that case, but withdrawn when the tag comes.
 */
export function createThinkTagSplitter({ emit, withdrawText, hasReasoning }: ThinkTagListener): {
  write(delta: string): void;
  end(): void;
} {
  let state: "before" | "thinking" | "after" | "untagged" | "answer" = "before";
  let buffered = "";
  const untagged: string[] = [];

  function write(delta: string): void {
    if (state === "answer") emit("text-delta", delta);
    else if (state === "untagged") writeUntagged(delta);
    else {
      const text = buffered + delta;
      buffered = "";
      if (state === "thinking") writeReasoning(text);
      else writeStart(text);
    }
  }

  function writeStart(text: string): void {
    const start = text.trimStart();
    if (state === "after") {
      if (start) enterState("answer", start);
    } else if (start.startsWith(OPEN)) enterState("thinking", start.slice(OPEN.length));
    else if (OPEN.startsWith(start) && text.length <= MAX_BUFFERED_CHARACTERS) buffered = text;
    else enterState("untagged", text);
  }

  function writeUntagged(delta: string): void {
    untagged.push(delta);
    // No delta is empty, so a tag that ends in this one began in the last few.
    const mayEndTag = delta[0] === ">" || delta.includes("k>");
    if (!mayEndTag || !/<\/?think>/.test(untagged.slice(-CLOSE.length).join(""))) {
      emit("text-delta", delta);
      return;
    }
    const text = untagged.splice(0).join("");
    const tag = text.search(/<\/?think>/);
    const before = text.slice(0, tag);
    if (text.startsWith(CLOSE, tag) && !leadsToMention(before) && !(hasReasoning() && before.trim())) {
      withdrawText();
      if (before.trim()) emit("reasoning-delta", before);
      enterState("after", text.slice(tag + CLOSE.length));
    } else enterState("answer", delta);
  }

  function writeReasoning(text: string): void {
    const close = text.indexOf(CLOSE);
    const tag = text.lastIndexOf("<");
    const reasoningEnd = close >= 0 ? close : tag >= 0 && CLOSE.startsWith(text.slice(tag)) ? tag : text.length;
    emit("reasoning-delta", text.slice(0, reasoningEnd));
    if (close >= 0) enterState("after", text.slice(close + CLOSE.length));
    else buffered = text.slice(reasoningEnd);
  }

  function enterState(to: typeof state, rest: string): void {
    state = to;
    write(rest);
  }

  return { write, end: () => emit(state === "thinking" ? "reasoning-delta" : "text-delta", buffered) };
}

/** Whether a tag after this text is being talked about: it stands in code, in quotes or in the middle of a sentence. */
function leadsToMention(before: string): boolean {
  return before.split("`").length % 2 === 0 || /(?:[\p{L}:] |(?:^|\s)["'(“‘])$/u.test(before.slice(-3));
}
