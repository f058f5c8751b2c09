import fc from "fast-check";

/** A seeded source of choices. */
export function randomFrom(seed) {
  const numbers = fc.sample(fc.noBias(fc.nat(999_999)), { seed, numRuns: 20_000 });
  let next = 0;
  const fraction = () => numbers[next++ % numbers.length] / 1_000_000;
  return {
    chance: (probability) => fraction() < probability,
    upTo: (limit) => Math.floor(fraction() * limit),
    pick: (items) => items[Math.floor(fraction() * items.length)],
  };
}
