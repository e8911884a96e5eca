// The recorded revisions hold a hash of these definitions, so they must never change. That is why they are not taken
// from test/fixtures/. A new tool belongs on a new server.

export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";

export const INSTRUCTIONS = "Keeps notes. 메모를 보관합니다.";

const textResult = (text: string) => ({ content: [{ type: "text", text }] });

function define(name: string, description: string, readOnlyHint = true) {
  const text = { type: "string", description: "Any text to go with the call" };
  return { name, description, inputSchema: { type: "object", properties: { text } }, annotations: { readOnlyHint } };
}

/** A tool with a `question` asks it first, and runs when it is called again with the `answer`. */
export const TOOLS = [
  {
    definition: define("whoami", "Says whose key or token the call carried."),
    run: ({ account }) => textResult(`You are ${account}.`),
  },
  {
    definition: define("save_note", "Saves a note, which changes something and so needs approval.", false),
    run: ({ text }) => textResult(`Saved: ${text}`),
  },
  {
    definition: define("erase_notes", "Erases every note that the user has saved.", false),
    run: () => textResult("Erased."),
  },
  {
    definition: define("export_notes", "Gives a result that is too large for a record, with an image."),
    run: () => ({
      content: [
        { type: "text", text: "One line of a long export. 긴 내보내기의 한 줄.\n".repeat(12_000) },
        { type: "image", mimeType: "image/png", data: PIXEL },
      ],
    }),
  },
  {
    definition: define("greet", "Asks for the user's name in a form, and greets them."),
    question: {
      mode: "form",
      message: "What is your name?",
      requestedSchema: {
        type: "object",
        properties: { name: { type: "string" }, greeting: { type: "string", default: "Hello" } },
        required: ["name"],
      },
    },
    run: ({ answer }) => textResult(`${answer.content.greeting}, ${answer.content.name}.`),
  },
  {
    definition: define("pay", "Asks the user to open a payment page, and then confirms."),
    question: { mode: "url", message: "Pay first", url: "https://shop.example/pay", elicitationId: "payment" },
    run: () => textResult("Paid."),
  },
  {
    definition: define("hang", "Starts its work and never answers the call."),
    run: () => new Promise(() => {}),
  },
];
