import type { Locator, Page } from "playwright-core";
import type { ApiRoute, SignInRoute } from "../../../workers/contract/routes/calls.ts";
import { STANDARD_TOOLS } from "../../fixtures/mcp-server.ts";
import type { SignedInUser } from "../../support/caller.ts";
import type { Product } from "../../support/product.ts";

/** What a row starts from. The model calls the tool that a message names, hangs on "wait", and else says "Heard." */
export interface RowContext {
  product: Product;
  /** A new user. */
  user: SignedInUser;
  /** The user who is to become the first admin. */
  founder: SignedInUser;
  admin: () => Promise<SignedInUser>;
  modelUrl: string;
}

/** How to reach one form or button, and what to enter in it. */
export interface WriteSteps {
  path: string;
  /** Who opens the page, if not the row's own user. */
  visitor?: SignedInUser | Product;
  /** Brings the form into view. A text is the name of a button to click. */
  open?: (string | RegExp | ((page: Page) => Promise<unknown>))[];
  /** The text to type, by the field's label. */
  typed?: Record<string, string>;
  /** The labels of the typed fields that must never reach browser storage. */
  secret?: string[];
  /** The control that writes. A text is the name of a button, in the open dialog if there is one. */
  press: string | ((page: Page) => Locator);
  /** The whole body of the last request. */
  sent?: object;
}

export interface WriteRow {
  name: string;
  /** The requests that one press makes, in order. The last one is made to fail. */
  routes: (ApiRoute | SignInRoute)[];
  /** The requests that the page then makes by itself, if the press succeeded. */
  followUps?: ApiRoute[];
  /** `reloads`: the typed text outlasts a reload. `leaves`: success loads another page. `toggles`: it has no Save. */
  trait?: "reloads" | "leaves" | "toggles";
  arrange: (context: RowContext) => WriteSteps | Promise<WriteSteps>;
}

export const ECHO = { tools: [STANDARD_TOOLS[0]] };
export const KEY = { "x-key": "a secret key" };
