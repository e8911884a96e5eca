import { ACCOUNT_ROWS } from "./account.ts";
import { ADMIN_ROWS } from "./admin.ts";
import { CHAT_ROWS } from "./chat.ts";
import { LISTING_ROWS } from "./listing.ts";
import { REGISTER_ROWS } from "./register.ts";
import { REVIEW_ROWS } from "./review.ts";
import { SETTINGS_ROWS } from "./settings.ts";
import { TEAM_ROWS } from "./teams.ts";
import { TOOL_TEST_ROWS } from "./tool-tests.ts";

/** Every form and button of the web app that writes. The setup comes first, because it needs there to be no admin. */
export const WRITE_ROWS = [
  ...ACCOUNT_ROWS,
  ...ADMIN_ROWS,
  ...TEAM_ROWS,
  ...SETTINGS_ROWS,
  ...REGISTER_ROWS,
  ...LISTING_ROWS,
  ...REVIEW_ROWS,
  ...TOOL_TEST_ROWS,
  ...CHAT_ROWS,
];
