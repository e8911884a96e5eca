const [OPEN, CLOSE] = ["<think>", "</think>"];
/**
 * The most whitespace that is buffered while waiting for the opening tag. A model that is stuck may send nothing else.
 */
const MAX_BUFFERED_CHARACTERS = 100;

type EmitDelta = (type: "text-delta" | "reasoning-delta", delta: string) => void;

/**
 * Splits streamed text into reasoning and answer. A server with no reasoning parser leaves the reasoning in the text,
 * between `<think>` tags that may be split across deltas. Only a block at the very start counts, so an answer may still
 * mention the tags.
 */
export function createThinkTagSplitter(emit: EmitDelta): { write(delta: string): void; end(): void } {
  let state: "before" | "thinking" | "after" | "answer" = "before";
  let buffered = "";

  function write(delta: string): void {
    const text = buffered + delta;
    const start = text.trimStart();
    buffered = "";
    if (state === "answer") emit("text-delta", text);
    else if (state === "thinking") writeReasoning(text);
    else if (state === "after") {
      if (start) enterState("answer", start);
    } else if (start.startsWith(OPEN)) enterState("thinking", start.slice(OPEN.length));
    else if (OPEN.startsWith(start) && text.length <= MAX_BUFFERED_CHARACTERS) buffered = text;
    else enterState("answer", text);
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
