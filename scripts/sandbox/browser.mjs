import { chromium } from "@playwright/test";
import { tools } from "../tools/index.mjs";

const OFFLINE_ARGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
];

/** A page in a headless Chromium of its own. */
export async function startBrowser() {
  // Without these Chromium emulates a graphics card.
  const args = [...OFFLINE_ARGS, "--disable-gpu", "--disable-software-rasterizer"];
  const browser = await chromium.launch({ executablePath: tools.chromium, args });
  const context = await browser.newContext({
    viewport: { width: 1400, height: 900 },
    // On loopback, compressing the workbench only costs time.
    extraHTTPHeaders: { "accept-encoding": "identity" },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  return { page: await context.newPage(), stop: () => browser.close() };
}
