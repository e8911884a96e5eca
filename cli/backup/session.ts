import { setTimeout as sleep } from "node:timers/promises";
import { deriveCipher, stepLabel } from "../../workers/contract/backup/cipher.ts";
import {
  BACKUP_FORMAT,
  STEP_SCHEMAS,
  type StepInput,
  type StepName,
  type StepOutput,
} from "../../workers/contract/backup/steps.ts";
import { ErrorBody } from "../../workers/contract/errors.ts";
import { fillPath } from "../../workers/contract/routes/calls.ts";
import { ApiResponseError, callMadang, isRefusal } from "../api.ts";
import { CliError, rootCauseMessage } from "../errors.ts";
import { limitGarbage } from "./garbage.ts";

/** Takes one step in a Madang. */
export type TakeStep = <Name extends StepName>(name: Name, input: StepInput<Name>) => Promise<StepOutput<Name>>;

export interface Session {
  step: TakeStep;
  /** What the Madang said of itself when the session began. */
  madang: StepOutput<"describe">;
}

/** The pauses before a step is sent again. They outlast a deploy or a restart. */
const RETRY_DELAYS_MS = [200, 1000, 2000, 4000, 8000, 15_000];
const STEP_TIMEOUT_MS = 5 * 60_000;

/** Proves to a Madang that this command has its secret. Steps must be taken one at a time. */
export async function openSession(url: string, secret: string): Promise<Session> {
  const { challenge } = await callMadang({ url }, "POST /backup/challenges").catch((error: unknown) => {
    if (!(error instanceof ApiResponseError && error.code === "not_found")) throw error;
    throw new CliError(`The Madang at ${url} is from before backups. Upgrade it first.`);
  });
  const cipher = await deriveCipher(secret, "session", challenge);
  let steps = 0;

  async function send(name: StepName, input: unknown): Promise<unknown> {
    const number = ++steps;
    const response = await fetch(
      `${url}/api/v1${fillPath("POST /backup/steps", { query: { challenge, number, name } })}`,
      {
        method: "POST",
        headers: { "content-type": "application/octet-stream" },
        body: await cipher.seal(stepLabel("request", number, name), Buffer.from(JSON.stringify(input))),
        redirect: "manual",
        signal: AbortSignal.timeout(STEP_TIMEOUT_MS),
      },
    );
    if (!response.ok) {
      const body = ErrorBody.safeParse(await response.json().catch(() => null));
      throw body.success ? new ApiResponseError(body.data.error) : new Error(`it answered HTTP ${response.status}`);
    }
    const answer = await cipher.open(stepLabel("response", number, name), new Uint8Array(await response.arrayBuffer()));
    if (!answer) throw new Error("its answer was not encrypted under MADANG_SECRET");
    return JSON.parse(new TextDecoder().decode(answer));
  }

  const step: TakeStep = async (name, input) => {
    limitGarbage();
    for (let attempt = 0; ; attempt++) {
      try {
        return STEP_SCHEMAS[name].output.parse(await send(name, input));
      } catch (error) {
        if (isRefusal(error)) throw error;
        const delay = RETRY_DELAYS_MS[attempt];
        if (!delay) throw new CliError(`The Madang at ${url} failed at the step ${name}: ${rootCauseMessage(error)}`);
        await sleep(delay);
      }
    }
  };

  const madang = await step("describe", {});
  if (madang.format !== BACKUP_FORMAT) {
    throw new CliError(`The Madang at ${url} needs the madang command of its own version.`);
  }
  return { step, madang };
}
