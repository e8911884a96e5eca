const [OPEN, CLOSE] = ["<think>", "</think>"];
/** Of blank text before a tag. A model that is stuck may send nothing else. */
const MAX_HELD = 100;

type Say = (type: "text-delta" | "reasoning-delta", delta: string) => void;

/**
 * A server with no reasoning parser leaves a model's thoughts in the text, between tags that may be split over deltas.
 * Only a block that opens the answer counts, so an answer may still speak of the tags.
 */
export function separateThoughts(say: Say): { write(delta: string): void; end(): void } {
  let place: "before" | "thinking" | "after" | "answer" = "before";
  let held = "";

  function write(delta: string): void {
    const text = held + delta;
    const start = text.trimStart();
    held = "";
    if (place === "answer") say("text-delta", text);
    else if (place === "thinking") think(text);
    else if (place === "after") {
      if (start) move("answer", start);
    } else if (start.startsWith(OPEN)) move("thinking", start.slice(OPEN.length));
    else if (OPEN.startsWith(start) && text.length <= MAX_HELD) held = text;
    else move("answer", text);
  }

  function think(text: string): void {
    const close = text.indexOf(CLOSE);
    const tag = text.lastIndexOf("<");
    const sure = close >= 0 ? close : tag >= 0 && CLOSE.startsWith(text.slice(tag)) ? tag : text.length;
    say("reasoning-delta", text.slice(0, sure));
    if (close >= 0) move("after", text.slice(close + CLOSE.length));
    else held = text.slice(sure);
  }

  function move(to: typeof place, rest: string): void {
    place = to;
    write(rest);
  }

  return { write, end: () => say(place === "thinking" ? "reasoning-delta" : "text-delta", held) };
}
