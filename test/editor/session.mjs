// One editor on a plain folder with a running service, shared by the tests of a file.
import axe from "axe-core";
import { createSandbox } from "../../scripts/sandbox/sandbox.mjs";
import { shopFiles } from "../../scripts/sandbox/shop.mjs";
import { observe } from "../support/service.mjs";
import { expect, launch, test } from "./fixtures.mjs";

export function sharedEditor({ config, files, settings, repository, env } = {}) {
  const s = {
    script: (...steps) => s.box.model.script(...steps),
    get panel() {
      return s.editor.panel();
    },
    get prompt() {
      return s.panel.getByRole("textbox", { name: "Prompt" });
    },
    button: (name) => s.panel.getByRole("button", { name, exact: typeof name === "string" }),

    /** A session made by another client, so that no panel opens for it. */
    async create(title, text, more) {
      const location = { directory: s.folder };
      const { id } = await s.client.session.create({
        title,
        agent: "orchestrator",
        location,
        ...more,
      });
      if (text) await s.client.session.prompt({ sessionID: id, text });
      return id;
    },

    async open(title) {
      await s.editor.row(new RegExp(`^${title},`)).click();
      await expect(s.panel.getByRole("heading", { level: 1 })).toHaveText(title);
    },

    menu: (row, title) => s.editor.menu(row, title),

    async violations() {
      const page = s.panel.locator("html");
      await page.evaluate((_, source) => void (0, eval)(source), axe.source);
      const { violations } = await page.evaluate(() => window.axe.run());
      return violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
    },
  };

  test.beforeAll(async () => {
    s.box = await createSandbox({ config });
    s.folder = await s.box[repository ? "repository" : "folder"]("shop", {
      ...shopFiles,
      ...files,
    });
    s.truth = observe(s.box);
    await s.box.startService();
    s.client = await s.box.client();
    s.editor = await launch(s.box, { folder: s.folder, settings, env });
    await s.editor.openSidebar();
  });
  test.afterEach(async () => {
    await s.editor.command("View: Close All Editor Groups");
    for (const { id } of await s.truth.roots()) await s.client.session.remove({ sessionID: id });
    await s.editor.command("Notifications: Clear All Notifications");
    await expect(s.editor.rows).toHaveCount(0);
  });
  test.afterAll(async () => {
    await s.editor?.close();
    await s.box.dispose();
  });
  return s;
}
