import { listModelChoices } from "../accounts/model-keys/model-choices.ts";
import type { Connection } from "../bindings/types.ts";
import { LIMITS } from "../contract/limits.ts";
import type { NewTestCase, NewTestRun, TestRun } from "../contract/market/evals.ts";
import { toolsForModel } from "../host/loop/tool-selection.ts";
import { apiError, invalidField } from "../platform/errors.ts";
import { readPublicRevisions, type ServerWithLatest } from "../registry/listings/listings.ts";
import type { RevisionRow } from "../registry/revisions/revisions.ts";
import { findSimilarServers } from "../registry/search/index.ts";
import { listCases, requireExpectedTool } from "./cases.ts";

const SIMILAR_SERVERS = 3;
const STARTERS_PER_SIMILAR_SERVER = 3;

export type OfferedServer = Pick<Connection, "slug" | "instructions" | "tools">;

export interface PlannedCase extends NewTestCase {
  /** The slug of the server that `expected` refers to. */
  server: string;
}

/**
 * Everything that a test run needs. It is fixed when the run starts, so later edits and revisions do not affect the
 * run. It is sent to `TesterObject`, which stores its fields.
 */
export interface RunPlan extends Pick<TestRun, "id" | "server" | "revision" | "models" | "repeats" | "similar"> {
  serverId: string;
  ownerId: string;
  cases: PlannedCase[];
  /** The servers whose tools the model is offered: the tested one and any similar ones. */
  offered: OfferedServer[];
}

export async function planRun(
  env: Env,
  tested: ServerWithLatest,
  ownerId: string,
  options: NewTestRun,
): Promise<RunPlan> {
  const { server, latest } = tested;
  const [ownCases, models, similar] = await Promise.all([
    options.cases ?? listCases(env, tested),
    chooseModels(env, ownerId, options.models),
    options.similar ? readSimilarRevisions(env, tested) : [],
  ]);
  if (toolsForModel(latest.tools).length === 0) {
    throw apiError("no_tools_to_test");
  }
  if (ownCases.length === 0) {
    throw apiError("no_cases");
  }
  for (const [index, given] of options.cases?.entries() ?? []) requireExpectedTool(tested, given, `cases.${index}.`);

  const cases = [
    ...ownCases.map(({ prompt, expected }) => ({ server: server.slug, prompt, expected })),
    ...similar.flatMap(({ slug, starters }) =>
      [...new Set(starters)]
        .slice(0, STARTERS_PER_SIMILAR_SERVER)
        .map((prompt): PlannedCase => ({ server: slug, prompt, expected: { type: "any" } })),
    ),
  ];
  const trials = cases.length * models.length * options.repeats;
  if (trials > LIMITS.trialsPerRun) {
    const factors = { cases: cases.length, models: models.length, repeats: options.repeats };
    throw invalidField("repeats", "too_many_trials", { ...factors, trials, limit: LIMITS.trialsPerRun });
  }

  return {
    id: crypto.randomUUID(),
    serverId: server.id,
    ownerId,
    server: server.slug,
    revision: latest.number,
    models,
    repeats: options.repeats,
    similar: options.similar ? similar.map(({ slug, name, number }) => ({ slug, name, revision: number })) : null,
    cases,
    // The servers are sorted by slug, as in a dialogue, because a tool's position in the list influences a model.
    offered: [{ ...latest, slug: server.slug }, ...similar]
      .map(({ slug, instructions, tools }) => ({ slug, instructions, tools }))
      .sort((a, b) => (a.slug < b.slug ? -1 : 1)),
  };
}

async function chooseModels(env: Env, ownerId: string, wanted: string[] | undefined): Promise<string[]> {
  const usable = (await listModelChoices(env, ownerId)).map(({ id }) => id);
  const unknown = wanted?.find((id) => !usable.includes(id));
  if (unknown !== undefined) throw invalidField("models", "models_not_yours", { models: usable.join(", ") });
  return wanted ? [...new Set(wanted)] : usable.slice(0, 1);
}

/**
 * Finds similar servers, most similar first. Each comes with its approved revision, as the public sees it, even if it
 * belongs to the same owner.
 */
async function readSimilarRevisions(
  env: Env,
  { server, latest }: ServerWithLatest,
): Promise<(RevisionRow & { slug: string })[]> {
  const ids = await findSimilarServers(env, server.id, { ...latest, slug: server.slug }, SIMILAR_SERVERS);
  const similar = await readPublicRevisions(env, ids);
  return similar.sort((a, b) => ids.indexOf(a.serverId) - ids.indexOf(b.serverId));
}
