const DAY_MS = 86_400_000;
const NANOSECONDS_PER_MS = 1_000_000n;
/** A stored time is at most this far after the recording. Anything later, or a day earlier, is some other number. */
const LONGEST_LIFE_MS = 400 * DAY_MS;

/** An ISO time or day, or a count of seconds or milliseconds since 1970. */
const TIME = /\b\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d{3})?Z)?|\b\d{10}(\d{3})?\b/g;

/**
 * Cookies, tokens, traces and usage all expire, so a recording is brought forward to the day of the test. This returns
 * the function that moves each time inside a value, for the stored data and the recorded answers alike.
 *
 * What had happened moves by whole days to within the last 24 hours, so it keeps its order and its grouping by day.
 * What was still to come moves one day more, so that at least as much of it is left as when the recording ended.
 */
export function bringForward(recordedAt: number, now = Date.now()) {
  const days = Math.floor((now - recordedAt) / DAY_MS);

  function moveMs(time: number) {
    if (time < recordedAt - DAY_MS || time > recordedAt + LONGEST_LIFE_MS) return time;
    return time + (time > recordedAt ? days + 1 : days) * DAY_MS;
  }

  function moveNumber(value: number) {
    return moveMs(value) === value ? moveMs(value * 1000) / 1000 : moveMs(value);
  }

  function moveText(text: string) {
    if (/^\d+$/.test(text)) return String(moveNumber(Number(text))).padStart(text.length, "0");
    const time = Date.parse(text);
    // A later day with no time of day is a name, as that of a protocol version is.
    if (Number.isNaN(time) || (!text.includes("T") && time > recordedAt)) return text;
    return new Date(moveMs(time)).toISOString().slice(0, 10) + text.slice(10);
  }

  /** workerd stores its alarms in nanoseconds. */
  function moveInteger(value: bigint) {
    if (value < 10n ** 13n) return BigInt(moveNumber(Number(value)));
    return BigInt(moveMs(Number(value / NANOSECONDS_PER_MS))) * NANOSECONDS_PER_MS + (value % NANOSECONDS_PER_MS);
  }

  return function move(value) {
    if (typeof value === "bigint") return moveInteger(value);
    if (typeof value === "string") return value.replace(TIME, moveText);
    if (Number.isInteger(value) && value < 1e13) return moveNumber(value);
    if (Array.isArray(value)) return value.map(move);
    if (value?.constructor !== Object) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, move(inner)]));
  };
}
