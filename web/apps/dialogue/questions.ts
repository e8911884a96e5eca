import type { JsonObject } from "../../../workers/contract/common.ts";

/** An app that has this many questions open is refused the next. */
const MAX_OPEN = 5;

/** What an app wants that only the user can grant. */
export type Subject =
  | { method: "tools/call"; params: { name: string; arguments: JsonObject } }
  | { method: "ui/message"; params: { text: string } }
  | { method: "ui/open-link"; params: { url: string } };

export interface Question {
  id: number;
  subject: Subject;
  /** Does what was asked. If that fails it rejects, and the question stays open. */
  accept(always: boolean): Promise<void>;
  decline(): void;
}

/**
 * Puts a question to the user. It resolves with what `grant` returns once they accept, or with null if they decline or
 * `withdrawn` aborts. It throws at once if the question cannot be asked.
 */
export type AskUser = <Result>(
  subject: Subject,
  grant: (always: boolean) => Promise<Result>,
  withdrawn?: AbortSignal,
) => Promise<Result | null>;

/** Keeps one app's open questions in order. `show` is given the first, whenever that changes. */
export function openQuestions(show: (first: Question | undefined) => void): AskUser {
  let open: Question[] = [];
  let count = 0;
  return <Result>(subject: Subject, grant: (always: boolean) => Promise<Result>, withdrawn?: AbortSignal) => {
    withdrawn?.throwIfAborted();
    if (open.some((other) => JSON.stringify(other.subject) === JSON.stringify(subject))) {
      throw new Error("The user is already being asked this.");
    }
    if (open.length >= MAX_OPEN) throw new Error(`The user has ${MAX_OPEN} questions of this app to answer first.`);
    const answer = Promise.withResolvers<Result | null>();
    function close(result: Result | null): void {
      open = open.filter((other) => other !== question);
      show(open[0]);
      answer.resolve(result);
    }
    const question: Question = {
      id: ++count,
      subject,
      accept: async (always) => close(await grant(always)),
      decline: () => close(null),
    };
    withdrawn?.addEventListener("abort", question.decline);
    open = [...open, question];
    show(open[0]);
    return answer.promise;
  };
}
