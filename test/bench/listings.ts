import { DatabaseSync } from "node:sqlite";
import type { Snapshot } from "../../workers/contract/market/servers.ts";
import { publishStatements } from "../../workers/registry/publication.ts";
import { buildDraft } from "../../workers/registry/revisions/revisions.ts";
import { transitionStatements } from "../../workers/registry/transitions.ts";
import type { Product } from "../support/product.ts";
import { d1File } from "./stores.ts";

export const CATEGORIES = "tools data search media finance life travel office cloud security games science".split(" ");

const VERBS = "get list create update delete search send run".split(" ");
const PARTICLES = ["", "", "을", "를", "의", "은", "에서"];

/** Real words, by frequency rank (1 is the commonest), for a benchmark to search for. Other ranks get made-up words. */
const ENGLISH = new Map([
  [1, "data"],
  [3, "file"],
  [10, "project"],
  [30, "calendar"],
  [100, "weather"],
  [300, "forecast"],
  [10_000, "origami"],
]);
const KOREAN = new Map([
  [1, "정보"],
  [10, "오늘"],
  [30, "날씨"],
]);

/** Enough of a Worker's environment for the registry's functions to run in this process. */
export function envWith(DB: unknown) {
  const secrets = { MADANG_SECRET: "a secret for the benchmark", SETUP_TOKEN: "unused" };
  return { DB, ...secrets, PUBLIC_URL: "http://127.0.0.1", RATE_LIMITS: "off" };
}

/**
 * Adds `size` published listings. It runs the product's own statements directly on D1's file, which is many times
 * quicker than a request for each. The listings' endpoints are at `origin`, where the scheduled health checks will go.
 */
export async function fillMarket(product: Product, size: number, origin: string) {
  const sqlite = new DatabaseSync(d1File(product));
  const prepared = new Map();
  const env = envWith(null);
  const makeListing = listingMaker(origin);
  sqlite.exec("pragma synchronous = off; pragma cache_size = -300000; begin");
  for (let serial = 1; serial <= size; serial++) {
    const identity = {
      id: crypto.randomUUID(),
      slug: `server-${serial}`,
      ownerId: `owner-${serial % 1000}`,
      source: "registered",
    };
    const { server, revision } = await buildDraft(identity, makeListing(serial));
    const statements = await transitionStatements(env, { type: "register", server, actor: null, revision });
    for (const statement of [...statements, ...publishStatements(env, server, revision)]) {
      const { sql, params } = statement.toSQL();
      if (!prepared.has(sql)) prepared.set(sql, sqlite.prepare(sql));
      prepared.get(sql).run(...params);
    }
  }
  sqlite.exec("update servers set popularity = 100000 / (1 + rowid * 7919 % 25013); commit");
  sqlite.close();
}

/**
 * Adds copies of every listing's rows, but not to the search index. This is far quicker than `fillMarket`, and suits
 * workloads that never search.
 */
export function multiplyMarket(product: Product, times: number): void {
  const sqlite = new DatabaseSync(d1File(product));
  sqlite.exec(`pragma synchronous = off; begin;
    create temp table more_servers as select * from servers where slug like 'server-%';
    create temp table more_revisions as select * from revisions where server_id in (select id from more_servers)`);
  for (let copy = 1; copy < times; copy++) {
    sqlite.exec(`update more_servers set id = id || 'x', slug = slug || 'x';
      update more_revisions set server_id = server_id || 'x';
      insert into servers select * from more_servers;
      insert into revisions select * from more_revisions`);
  }
  sqlite.exec("commit");
  sqlite.close();
}

/** Makes listings of eight tools on average, a fifth of them in Korean, the same ones each time. */
function listingMaker(origin: string): (serial: number) => Snapshot & { omissions: [] } {
  let state = 1;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const pick = (items: string[]) => items[Math.floor(random() * items.length)];
  const many = <Item>(count: number, make: () => Item) => Array.from({ length: count }, make);
  // Ranks follow Zipf's law, as in real text: a word's frequency falls with its rank.
  const rank = () => Math.floor(30_000 ** random());
  const english = (at = rank()) => ENGLISH.get(at) ?? spell(at, "bdfgklmnprtvz", "aeiou");
  const korean = (at = rank()) => (KOREAN.get(at) ?? syllables(at)) + pick(PARTICLES);

  return (serial) => {
    const word = serial % 5 === 0 ? korean : english;
    const text = (words: number) => many(words, () => word()).join(" ");
    const tool = () => ({
      name: `${pick(VERBS)}_${english()}`,
      description: text(12),
      inputSchema: { type: "object", properties: { [english()]: { type: "string", description: text(5) } } },
    });
    return {
      url: `${origin}/server-${serial}/mcp`,
      auth: { type: "none" },
      name: text(2),
      description: text(20),
      category: pick(CATEGORIES),
      tags: many(3, () => word()),
      starters: [text(6)],
      iconUrl: null,
      instructions: null,
      omissions: [],
      tools: many(1 + Math.floor(random() * 15), tool),
    };
  };
}

function spell(rank: number, consonants: string, vowels: string): string {
  const base = consonants.length * vowels.length;
  const digits = [rank % base, Math.floor(rank / base) % base, Math.floor(rank / base ** 2)];
  return digits.map((digit) => consonants[digit % consonants.length] + vowels[digit % vowels.length]).join("");
}

function syllables(rank: number): string {
  return String.fromCodePoint(0xac00 + (rank % 399) * 28, 0xac00 + Math.floor(rank / 399) * 28 + 4);
}
