/** Makes sure that a Durable Object's alarm comes by `time`, without putting off one that is set for earlier. */
export async function ensureAlarmBy(storage: DurableObjectStorage, time: number): Promise<void> {
  if (((await storage.getAlarm()) ?? Number.POSITIVE_INFINITY) > time) await storage.setAlarm(time);
}
