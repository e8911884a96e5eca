// The wire formats in which the agents ask their model. They refuse nothing, since the requests are not Madang's.
import { chatCompletions } from "../../fixtures/wires/chat.ts";
import { openai } from "../../fixtures/wires/openai.ts";
import { type AnyJson, callsOf, type WireFormat } from "../../fixtures/wires/wire-format.ts";

export const opencodeChat: WireFormat = { ...chatCompletions, validate: () => null };

/** Codex puts each server's tools in a namespace. Here such a tool is named `<namespace>.<name>`. */
export const codexResponses: WireFormat = {
  ...openai,
  validate: () => null,

  read(body) {
    const tools = (body.tools ?? []).flatMap(({ name, type, tools: members }: AnyJson) =>
      members ? members.map((member: AnyJson) => `${name}.${member.name}`) : (name ?? type),
    );
    return { ...openai.read(body), tools };
  },

  async *events(answer) {
    const calls = callsOf(answer).map(({ id, name: qualified, input }) => {
      const [namespace, name] = qualified.split(".");
      return { type: "function_call", call_id: id, namespace, name, arguments: input };
    });
    const message = { type: "message", role: "assistant", content: [{ type: "output_text", text: answer.text }] };
    for (const item of answer.text ? [message] : calls) yield { type: "response.output_item.done", item };
    yield { type: "response.completed", response: { id: "resp_1" } };
  },
};
