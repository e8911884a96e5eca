import { z } from "zod";
import { Usage } from "../chat/records.ts";
import { JsonObject, Time } from "../common.ts";
import { Explained, STORED_REASON } from "../errors.ts";
import { TurnError } from "../events.ts";
import { LIMITS } from "../limits.ts";
import type { Reason } from "../reasons/explain.ts";

const Count = z.number().int();

const ExpectedArguments = JsonObject.refine((value) => JSON.stringify(value).length <= LIMITS.casePromptCharacters, {
  error: "json_too_long" satisfies Reason,
  params: { maximum: LIMITS.casePromptCharacters },
});

/** What a model should do with the case's server: call this tool, any of its tools, or none of them. */
export const Expectation = z
  .discriminatedUnion("type", [
    z.strictObject({ type: z.literal("tool"), tool: z.string(), arguments: ExpectedArguments.optional() }),
    z.strictObject({ type: z.literal("any") }),
    z.strictObject({ type: z.literal("none") }),
  ])
  .meta({ id: "Expectation" });
export type Expectation = z.infer<typeof Expectation>;

export const NewTestCase = z.object({
  prompt: z.string().trim().min(1).max(LIMITS.casePromptCharacters),
  expected: Expectation,
});
export type NewTestCase = z.infer<typeof NewTestCase>;

export const TestCase = NewTestCase.extend({
  id: z.string(),
  /** Whether the case comes from a starter prompt of the listing. Saving a case with the same prompt replaces it. */
  starter: z.boolean(),
  /** Whether the server no longer has the expected tool, so that the case cannot pass. */
  toolMissing: z.boolean(),
}).meta({ id: "TestCase" });
export type TestCase = z.infer<typeof TestCase>;

export const NewTestRun = z.object({
  /** If this is left out, the run uses the caller's default model. */
  models: z.array(z.string()).min(1).max(LIMITS.modelsPerRun).optional(),
  repeats: Count.min(1).max(LIMITS.repeatsPerRun).default(3),
  /** If true, the run also offers the tools of the market's most similar servers, and asks their starter prompts. */
  similar: z.boolean().default(false),
  /** The cases to run in place of the server's saved cases and starter prompts. They are not saved. */
  cases: z.array(NewTestCase).min(1).max(LIMITS.casesPerRun).optional(),
});
export type NewTestRun = z.infer<typeof NewTestRun>;

/** Counts of trials. A trial is one prompt put to one model once, and is `answered` unless the model failed. */
const Score = z.object({ passed: Count, answered: Count });
export type Score = z.infer<typeof Score>;

/** How many of the passes needed a repair of the model's call. It is left out when none did. */
const REPAIRED = { repaired: Count.optional() };

export const TestRun = z
  .object({
    id: z.string(),
    server: z.string(),
    /** Runs are numbered from 1 for each server. */
    number: Count,
    revision: Count,
    status: z.enum(["running", "done", "stopped", "failed"]),
    /** Why a `failed` run ended early. */
    error: TurnError.nullable(),
    models: z.array(z.string()),
    repeats: Count,
    /** The similar servers that took part, or null if none were asked for. */
    similar: z.array(z.object({ slug: z.string(), name: z.string(), revision: Count })).nullable(),
    progress: z.object({ done: Count, total: Count }),
    /** The score covers only the server's own cases. */
    score: Score.extend(REPAIRED),
    modelFailures: Count,
    /** A notice says that a model had to search for tools, could not be sent some, or wrote its call as text. */
    notices: z.array(
      z.object({
        model: z.string(),
        stage: z.enum(["tool_search", "tool_left_out"]),
        ...STORED_REASON,
        message: z.string(),
      }),
    ),
    usage: Usage,
    createdAt: Time,
    endedAt: Time.nullable(),
  })
  .meta({ id: "TestRun" });
export type TestRun = z.infer<typeof TestRun>;

const ServerTool = z.object({ server: z.string(), tool: z.string() });

/** One way in which answers went wrong. `arguments` and `detail` are from the first such answer, and may be cut. */
const Miss = z.object({
  kind: z.enum(["no_tool", "wrong_tool", "unknown_tool", "invalid_arguments", "other_arguments"]),
  chosen: ServerTool.nullable(),
  /** The arguments that the model gave, as JSON text. */
  arguments: z.string().nullable(),
  /** What the model said in place of a call, or what was wrong with the arguments. */
  detail: z.string().nullable(),
  count: Count,
});
export type Miss = z.infer<typeof Miss>;

/** The result of one case with one model. Each count is out of `answered`, and null if the case does not test it. */
const CaseResult = Score.extend({
  model: z.string(),
  rightTool: Count,
  validArguments: Count.nullable(),
  expectedArguments: Count.nullable(),
  ...REPAIRED,
  /** The first repaired pass: what was repaired, and the call as the model sent it. Its `arguments` may be cut. */
  repairExample: z.object({ repairs: z.array(Explained), name: z.string(), arguments: z.string() }).optional(),
  misses: z.array(Miss),
  /** Trials that the model did not answer, with the last reason. They are in no other count. */
  failures: z.object({ count: Count, error: TurnError }).nullable(),
  /** The score of the same case and model on the last earlier revision that was tested. */
  before: Score.extend({ revision: Count }).nullable(),
});
export type CaseResult = z.infer<typeof CaseResult>;

const ReportedCase = NewTestCase.extend({
  /** The server that the case belongs to: the tested one, or a similar one whose starter prompt it is. */
  server: z.string(),
  results: z.array(CaseResult),
});
export type ReportedCase = z.infer<typeof ReportedCase>;

/** Calls that were meant for one tool, or for any tool of a server, and went to another. */
const Confusion = z.object({
  meant: ServerTool.extend({ tool: z.string().nullable() }),
  chosen: ServerTool,
  count: Count,
});
export type Confusion = z.infer<typeof Confusion>;

export const TestReport = TestRun.extend({
  cases: z.array(ReportedCase),
  confusions: z.array(Confusion),
}).meta({ id: "TestReport" });
export type TestReport = z.infer<typeof TestReport>;

export const LatestReport = z.object({ report: TestReport.nullable() });
export type LatestReport = z.infer<typeof LatestReport>;
