import { expect, test } from "vitest";
import { groupsIn } from "./groups.ts";

test.each([
  ["groups", { groups: ["a", 1, null, "b"] }, ["a", "b"]],
  ["groups", { groups: "a b" }, ["a b"]],
  ["groups", {}, []],
  ["realm_access.roles", { realm_access: { roles: ["a"] } }, ["a"]],
  ["realm_access.roles", { realm_access: "a" }, []],
  ["https://example.com/groups", { "https://example.com/groups": ["a"] }, ["a"]],
])("the claim %s of %j gives %j", (name, claims, groups) => {
  expect(groupsIn(claims, name)).toEqual(groups);
});
