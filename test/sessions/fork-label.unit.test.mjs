import { expect, test } from "vitest";
import { forkFirst, freeForkTitle } from "../../src/sessions/fork-label";

test.each([
  ["Fix the cart (fork #12)", "Fork #12: Fix the cart"],
  ["Explain (fork #1) to me", "Explain (fork #1) to me"],
])("%s is labelled %s", (title, label) => expect(forkFirst(title)).toBe(label));

test("a fork takes the first number that no other session has", () => {
  const taken = new Set(["Cart", "Cart (fork #1)", "Cart (fork #2)", "Cart (fork #4)"]);
  expect(freeForkTitle("Cart (fork #1)", taken)).toBe("Cart (fork #3)");
  expect(freeForkTitle("Tax (fork #1)", taken)).toBe("Tax (fork #1)");
  expect(freeForkTitle("Cart", taken)).toBe("Cart");
});
