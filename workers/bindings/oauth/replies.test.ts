import { describe, expect, test } from "vitest";
import { quoteRefusal, readErrorCode, readIssuedTokens } from "./replies.ts";
import { offlineParameters, refusesConsentPrompt } from "./sign-in/provider-parameters.ts";

describe("a token reply", () => {
  const issued = { access_token: "a", refresh_token: "r", expires_in: 60 };

  test.each([
    ["at the top", issued],
    ["under Slack's authed_user", { ok: true, team: { id: "T1" }, authed_user: { id: "U1", ...issued } }],
    ["under data, beside an empty token", { access_token: "", data: issued }],
    ["in camel case, with the lifetime as text", { accessToken: "a", refreshToken: "r", expiresIn: "60" }],
  ])("has its tokens %s", (_name, fields) => {
    expect(readIssuedTokens(fields)).toEqual({ accessToken: "a", refreshToken: "r", expiresIn: 60 });
  });

  test("loses optional fields that make no sense", () => {
    const data = { access_token: "a", refresh_token: null, expires_in: true };
    expect(readIssuedTokens({ data })).toEqual({ accessToken: "a" });
  });

  test("never pairs one token with another's refresh token", () => {
    expect(readIssuedTokens({ access_token: "bot", authed_user: issued })).toEqual({ accessToken: "bot" });
  });

  test.each([null, { bot: issued, user: issued }, { id_token: "a" }, { data: { access_token: "a\r\nb" } }])(
    "has no token in %j",
    (fields) => expect(readIssuedTokens(fields)).toBeUndefined(),
  );
});

describe("a refusal", () => {
  test("has its code and its words under other names", () => {
    const fields = { code: 400, error_code: "token_not_found", msg: "No such\r\n token\u202e." };
    expect([readErrorCode(fields), quoteRefusal(fields, [])]).toEqual(["token_not_found", "No such token ."]);
  });

  test("is quoted without a secret, be it whole, encoded, cut short or tiny", () => {
    const error_description = "Got Zq8/long+secret1, Zq8%2Flong%2Bsecret1, Zq8/long+s… and 'x9z'";
    expect(quoteRefusal({ error_description }, ["Zq8/long+secret1", "x9z", undefined, ""])).toBe(
      "Got [masked], [masked], [masked] and [masked]",
    );
  });

  test("is cut to 300 characters", () => {
    expect(quoteRefusal({ error_description: "no ".repeat(9000) }, [])).toHaveLength(300);
  });
});

test.each([
  ["accounts.google.com", ["email"], { access_type: "offline", prompt: "consent" }],
  ["accounts.google.com.example.com", ["email"], {}],
  ["login.microsoftonline.com", ["offline_access"], {}],
  ["id.example.com", ["offline_access"], { prompt: "consent" }],
])("to get a refresh token, %s with the scopes %j is sent %j", (host, scopes, parameters) => {
  expect(offlineParameters(new URL(`https://${host}/authorize`), scopes)).toEqual(parameters);
});

test.each([
  ["error=consent_required", true],
  ["error=access_denied&error_description=AADSTS90094: The grant requires admin permission.", true],
  ["error=invalid_request&error_description=Unsupported prompt value", true],
  ["error=access_denied&error_description=AADSTS65004: User declined to consent.", false],
  ["code=abc", false],
])("whether %s objects to the consent prompt: %s", (query, objects) => {
  expect(refusesConsentPrompt(new URLSearchParams(query))).toBe(objects);
});
