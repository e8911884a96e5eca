import { env } from "cloudflare:workers";
import * as fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { signedIn } from "../../../test/support/principals.ts";
import { ANONYMOUS } from "../../access/principal.ts";
import { commitBatch, database } from "../../platform/storage/database.ts";
import { revisions, servers } from "../tables.ts";
import { findSimilarServers, searchMarket, searchOwnServers } from "./index.ts";
import { indexListingStatements, unindexListingsStatements } from "./indexing.ts";
import { searchPostings, searchTerms } from "./tables.ts";

const db = database(env);
const tool = (name, description = "") => ({ name, description, inputSchema: { type: "object" } });
const listingOf = (slug, fields = {}) => ({
  ...{ slug, name: slug, description: "", category: null, tags: [], starters: [], tools: [] },
  ...fields,
});

/** A server's id is its slug here, so that results read as slugs. */
function publish(slug, { popularity = 0, day = 0, status = "published", ...fields } = {}) {
  const listing = listingOf(slug, fields);
  const createdAt = new Date(day * 86_400_000);
  const server = { id: slug, ownerId: fields.ownerId, latestRevision: 1, popularity, status, publishedAt: createdAt };
  const revision = {
    serverId: slug,
    number: 1,
    hash: "",
    offerHash: "",
    url: "",
    auth: {},
    toolCount: 0,
    findings: [],
  };
  return [
    db.insert(servers).values({ ...listing, ...server, createdAt }),
    db.insert(revisions).values({ ...listing, ...revision, createdAt }),
    ...(status === "draft" ? [] : indexListingStatements(env, slug, listing)),
  ];
}

const find = async (q, more = {}) => (await searchMarket(env, ANONYMOUS, { q, limit: 50, ...more })).items;

const FORECAST = { description: "오늘의 날씨를 알려줍니다", tools: [tool("get_forecast", "Weather for a city")] };

beforeAll(() =>
  commitBatch(env, [
    ...publish("nalssi", { name: "하늘", category: "life", popularity: 5, day: 1, ...FORECAST }),
    ...publish("sky", { name: "Weather", description: "A forecast for any city", category: "science", day: 2 }),
    ...publish("trips", { description: "Plans trips around the weather", category: "life", popularity: 9, day: 3 }),
    ...publish("books", { name: "도서관", description: "책을 찾고 미세먼지농도를 봅니다", tags: ["Café"] }),
    ...publish("policy", { description: "국가 정책 자료" }),
    ...publish("hub", { name: "GitHub", tools: [tool("listPullRequests"), tool("run_query"), tool("s3Upload")] }),
    ...publish("lingo", { description: 'Translation that is 100% "faithful" to C++ 天気予報' }),
    ...publish("banned", { name: "Weather", status: "suspended" }),
    ...publish("mine-a", { name: "비밀 날씨를", ownerId: "me", status: "draft", tools: [tool("readTides")] }),
    ...publish("mine-b", { description: "Tides of the sea", ownerId: "me", status: "draft" }),
    ...publish("theirs", { name: "Tides", ownerId: "them", status: "draft" }),
  ]),
);

describe("matching", () => {
  test.each([
    ["날씨", "nalssi"],
    ["날씨".normalize("NFD"), "nalssi"],
    ["날씨는", "nalssi"],
    ["날씨알려줘", "nalssi"],
    ["날ㅆ", "nalssi"],
    ["내일 부산의 날씨를 알려주세요", "nalssi"],
    ["책", "books"],
    ["책은", "books"],
    ["먼지", "books"],
    ["국가", "policy"],
    ["CAFE", "books"],
    ["ＧＩＴＨＵＢ", "hub"],
    ["gItHuB에서", "hub"],
    ["gith", "hub"],
    ["pull request", "hub"],
    ["list_pull_requests", "hub"],
    ["runQuery", "hub"],
    ["queries", "hub"],
    ["s3", "hub"],
    ["translating", "lingo"],
    ['"faithful"', "lingo"],
    ["100%", "lingo"],
    ["%", "lingo"],
    ["予報", "lingo"],
  ])("%s finds only %s", async (q, slug) => expect(await find(q)).toEqual([slug]));

  test.each(["_", "' OR ''='", "*", "\0", "\ud83d", "zebra", "__proto__", "constructor", "비밀", "가".repeat(2000)])(
    "odd query %# finds nothing",
    async (q) => expect(await find(q)).toEqual([]),
  );

  test("a listing is found by any text of its own description", async () => {
    const word = fc.oneof(fc.string({ unit: "grapheme" }), fc.string(), fc.stringMatching(/^[가-힣]{1,5}[을를이]?$/));
    await commitBatch(env, publish("any"));
    const property = fc.asyncProperty(fc.array(word, { maxLength: 80 }), async (words) => {
      const description = `quokka ${words.join(" ")}`;
      await commitBatch(env, indexListingStatements(env, "any", listingOf("any", { description })));
      expect((await find(description))[0]).toBe("any");
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
    await commitBatch(env, unindexListingsStatements(env, ["any"]));
  });
});

describe("ranking", () => {
  test("a name counts for more than a description, and that for more than a tool", async () => {
    expect(await find("weather")).toEqual(["sky", "trips", "nalssi"]);
  });

  test("every word is needed, unless no listing has them all", async () => {
    expect(await find("weather trips")).toEqual(["trips"]);
    expect(await find("what is the weather forecast in Reykjavik?")).toEqual(["sky", "nalssi", "trips"]);
    expect((await find("github trips")).toSorted()).toEqual(["hub", "trips"]);
  });

  test("a category narrows the results and a sort orders them", async () => {
    expect(await find("weather", { category: "life" })).toEqual(["trips", "nalssi"]);
    expect(await find("weather", { sort: "popular" })).toEqual(["trips", "nalssi", "sky"]);
    expect(await find("weather", { sort: "newest" })).toEqual(["trips", "sky", "nalssi"]);
  });

  test.each(["weather", "weather github"])("the pages of %s add up to the whole result", async (q) => {
    const found = [];
    let cursor = "";
    do {
      const page = await searchMarket(env, ANONYMOUS, { q, limit: 1, cursor });
      found.push(...page.items);
      cursor = page.nextCursor;
    } while (cursor);
    expect(found).toEqual(await find(q));
  });

  test("terms that only one server has do not hide the servers similar to it", async () => {
    const tags = Array.from({ length: 20 }, (_, n) => `zz${"z".repeat(n)}`);
    const fields = { tags, description: "Translation" };
    await commitBatch(env, publish("wordy", fields));
    expect(await findSimilarServers(env, "wordy", listingOf("wordy", fields), 5)).toEqual(["lingo"]);
  });

  test("similar servers are those with the same kind of tools", async () => {
    expect((await findSimilarServers(env, "nalssi", listingOf("nalssi", FORECAST), 2))[0]).toBe("sky");
  });
});

test("owners search their own drafts and nobody else's", async () => {
  const own = async (q) => (await searchOwnServers(env, signedIn("me"), { q, limit: 50 })).items;
  expect(await own("TIDE")).toEqual(["mine-b", "mine-a"]);
  expect(await own("날씨")).toEqual(["mine-a"]);
  expect(await own("%")).toEqual([]);
});

test("indexing again replaces the old text, and unindexing leaves nothing behind", async () => {
  const state = async () => [
    await db.select().from(searchTerms).orderBy(searchTerms.term),
    await db.$count(searchPostings),
  ];
  const before = await state();
  const tools = Array.from({ length: 500 }, (_, n) =>
    tool(`tool${n}`, Array.from({ length: 40 }, (_, m) => `w${n}x${m}`).join(" ")),
  );
  await commitBatch(env, [
    ...publish("big", { description: "narwhal weather" }),
    ...publish("other", { name: "weather" }),
  ]);
  await commitBatch(
    env,
    indexListingStatements(env, "big", listingOf("big", { description: "walrus weather", tools })),
  );
  expect([await find("narwhal"), await find("walrus"), await find("tool499")]).toEqual([[], ["big"], ["big"]]);
  await commitBatch(env, unindexListingsStatements(env, ["big", "other"]));
  expect(await state()).toEqual(before);
});

test("a term too common to score everywhere still finds the best, the newest and those in a category", async () => {
  await commitBatch(env, [
    ...publish("best", { name: "Common" }),
    ...publish("fresh", { day: 99, tools: [tool("x", "common")] }),
    ...publish("niche", { category: "niche", tools: [tool("x", "common unusual")] }),
  ]);
  await env.DB.batch([
    env.DB.prepare(`with recursive n(i) as (select 1000 union all select i + 1 from n where i < 2500)
      insert into search_postings select i, 'common', 100 from n`),
    env.DB.prepare("update search_terms set listings = listings + 1501 where term in ('', 'common')"),
  ]);
  expect(await find("common")).toEqual(["best"]);
  expect(await find("common", { sort: "newest", limit: 1 })).toEqual(["fresh"]);
  expect(await find("common", { category: "niche" })).toEqual(["niche"]);
  expect(await find("common unusual")).toEqual(["niche"]);
});
