import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { Slug } from "../../workers/contract/common.ts";
import { NewTestRun, type TestReport } from "../../workers/contract/market/evals.ts";
import {
  ApiResponseError,
  callMadang,
  isRefusal,
  MADANG_OPTIONS,
  type MadangEndpoint,
  resolveEndpoint,
} from "../api.ts";
import { parseArguments } from "../arguments.ts";
import { CliError } from "../errors.ts";
import { waitForInterrupt } from "../signals.ts";
import { type CasesFile, readCasesFile } from "./cases-file.ts";
import { describeReport } from "./summary.ts";
import { decideVerdict } from "./verdict.ts";

const POLL_MS = 500;
/** The longest outage through which the command keeps polling. A test run survives a restart of Madang. */
const MAX_OUTAGE_MS = 120_000;

export async function testCommand(args: string[]): Promise<number> {
  const { values, positionals } = parseArguments({
    args,
    allowPositionals: true,
    options: {
      ...MADANG_OPTIONS,
      cases: { type: "string" },
      model: { type: "string", multiple: true },
      repeats: { type: "string" },
      similar: { type: "boolean" },
      refresh: { type: "boolean" },
      threshold: { type: "string", default: "1" },
      json: { type: "boolean" },
    },
  });
  const [slug = "", ...others] = positionals;
  if (!Slug.safeParse(slug).success || others.length > 0) throw new CliError("Give one slug: madang test my-server");
  const threshold = Number(values.threshold.trim() || Number.NaN);
  if (!(threshold >= 0 && threshold <= 1)) throw new CliError("--threshold must be a number from 0 to 1, such as 0.8.");
  const repeats = values.repeats === undefined ? undefined : Number(values.repeats);
  const newRun = NewTestRun.safeParse({ models: values.model, repeats, similar: values.similar });
  if (!newRun.success) throw new CliError(z.prettifyError(newRun.error));
  const file = values.cases === undefined ? undefined : readCasesFile(values.cases);

  const madang = resolveEndpoint(values);
  if (values.refresh) await callMadang(madang, "POST /servers/{slug}/refresh", { params: { slug } });
  const report = await pollRun(madang, await startRun(madang, slug, newRun.data, file));

  const verdict = decideVerdict(report, threshold);
  console.log(values.json ? JSON.stringify(report, null, 2) : describeReport(report, threshold));
  if (verdict instanceof CliError) throw verdict;
  return verdict === "passed" ? 0 : 1;
}

const RefusedFields = z.array(z.object({ field: z.string(), message: z.string() }));

/** Starts a run. When Madang refuses one of a file's cases, the error names that case's line. */
async function startRun(madang: MadangEndpoint, slug: string, run: NewTestRun, file?: CasesFile): Promise<TestReport> {
  const body = { ...run, cases: file?.cases };
  return callMadang(madang, "POST /servers/{slug}/tests/runs", { params: { slug }, body }).catch((error: unknown) => {
    const [refused] = (error instanceof ApiResponseError && RefusedFields.safeParse(error.details).data) || [];
    const [name, ...path] = refused?.field.split(".") ?? [];
    throw file && refused && name === "cases" ? file.errorAt(path, refused.message) : error;
  });
}

/** Polls until the run ends. A signal stops the run, so that a cancelled CI job spends no more tokens. */
async function pollRun(madang: MadangEndpoint, started: TestReport): Promise<TestReport> {
  const params = { slug: started.server, id: started.id };
  const stopping = waitForInterrupt().then(() => true);
  let report = started;
  let answeredAt = Date.now();
  console.error(`Run ${report.number}: ${report.progress.total} trials on revision ${report.revision}.`);
  while (report.status === "running") {
    if (await Promise.race([stopping, sleep(POLL_MS, false)])) {
      return callMadang(madang, "POST /servers/{slug}/tests/runs/{id}/stop", { params });
    }
    try {
      report = await callMadang(madang, "GET /servers/{slug}/tests/runs/{id}", { params });
      answeredAt = Date.now();
    } catch (error) {
      if (isRefusal(error) || Date.now() - answeredAt > MAX_OUTAGE_MS) throw error;
    }
    const { done, total } = report.progress;
    if (process.stderr.isTTY) process.stderr.write(`\x1b[K${report.status === "running" ? `${done}/${total}\r` : ""}`);
  }
  return report;
}
