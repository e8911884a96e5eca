import { HAS_RAW_NUMBERS, hasNumber } from "../../workers/contract/json.ts";
import { doubleRounds } from "../../workers/contract/numbers.ts";
import { t } from "./messages.ts";

/** Returns an error message if this browser is too old to send the numbers in typed JSON exactly, or else "". */
export function findRoundingError(json: string): string {
  return !HAS_RAW_NUMBERS && hasNumber(json, doubleRounds) ? t.wouldRound : "";
}
