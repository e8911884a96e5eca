import { createHash } from "node:crypto";

export type SeededRandom = ReturnType<typeof seededRandom>;

export function seededRandom(seed: string) {
  let draws = 0;
  const next = () => createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    chance: (share: number) => next() < share,
    pick: <Item>(items: Item[]) => items[Math.floor(next() * items.length)],
  };
}
