/** For each unit of the sample workbase but `fix-copy`: what its agent says, and the file that it adds. */
export const sideTasks = {
  "backend-api": {
    plan: "The endpoint has to charge what the cart adds up to, so I will read the cart first.",
    file: "src/payments.ts",
    content: `import { shipping, subtotal, type Item } from "./cart.ts";

export function charge(items: Item[]): Response {
  return Response.json({ amount: subtotal(items) + shipping(items) });
}
`,
  },
  "payment-ui": {
    plan: "The form shows the total, so I will see how the cart gives it.",
    file: "src/payment-form.ts",
    content: `export function payButton(cents: number): string {
  return \`Pay $\${(cents / 100).toFixed(2)}\`;
}
`,
  },
  "gift-cards/schema": {
    plan: "A card's balance must be in the cart's unit, so I will read the cart first.",
    file: "src/gift-card.ts",
    content: `export interface GiftCard {
  code: string;
  balance: number;
}
`,
  },
  "gift-cards/ui": {
    plan: "A card is redeemed against the subtotal, so I will read the cart first.",
    file: "src/redeem.ts",
    content: `import { subtotal, type Item } from "./cart.ts";

export function leftToPay(items: Item[], balance: number): number {
  return Math.max(0, subtotal(items) - balance);
}
`,
  },
};
