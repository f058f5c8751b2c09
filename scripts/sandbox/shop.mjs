/** The files of the sample repository. */
export const shopFiles = {
  "README.md": `# Shop

The cart and checkout of a small web shop. Prices are in cents.
`,
  "package.json": `{
  "name": "shop",
  "private": true,
  "type": "module"
}
`,
  "src/cart.ts": `export interface Item {
  name: string;
  price: number;
  quantity: number;
}

export const FREE_SHIPPING_FROM = 5000;

export function subtotal(items: Item[]): number {
  return items.reduce((sum, item) => sum + item.price * item.quantity, 0);
}

export function shipping(items: Item[]): number {
  return subtotal(items) >= FREE_SHIPPING_FROM ? 0 : 495;
}
`,
  "src/banner.ts": `import { shipping, type Item } from "./cart.ts";

export const HEADLINE = "Procede to check out";

export function banner(items: Item[]): string {
  return shipping(items) === 0 ? \`\${HEADLINE} (free shipping)\` : HEADLINE;
}
`,
  "test/cart.test.ts": `import assert from "node:assert/strict";
import { test } from "node:test";
import { shipping } from "../src/cart.ts";

test("shipping is free from 50 dollars", () => {
  assert.equal(shipping([{ name: "Kettle", price: 2500, quantity: 2 }]), 0);
});
`,
};
