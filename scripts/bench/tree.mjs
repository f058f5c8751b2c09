import { startProxy } from "../../test/support/proxy.mjs";
import { excess, medians } from "./figures.mjs";
import { importSession } from "./panel.mjs";

/** Turning to a server empties the store, so each sample reads its rows from nothing. */
export async function firstRows(stage) {
  const { box, page } = stage;
  const client = await box.client();
  // It supplies the service's password.
  const proxy = await startProxy(box);
  const turnTo = (url) =>
    stage.inHost(async ({ vscode }, value) => {
      const { workspace } = vscode;
      const changed = new Promise((resolve) => {
        const once = workspace.onDidChangeConfiguration(() =>
          resolve(once.dispose() ?? Date.now()),
        );
      });
      await workspace.getConfiguration("agency").update("serverUrl", value, true);
      return changed;
    }, url);
  await stage.openSidebar();

  let stored = (await client.session.list({ limit: 200, parentID: null })).data.length;
  let template;
  async function measureWith(count) {
    await turnTo("nowhere");
    for (; stored < count; stored++)
      template = await importSession(stage, `ses_many${stored}`, 0, template);
    const { rows } = await medians(7, {
      async rows(round) {
        await turnTo(`nowhere ${round}`);
        await stage.rows.first().waitFor({ state: "detached" });
        await stage.rest();
        const mark = `rows ${count} ${round}`;
        await page.evaluate((name) => (globalThis.benchRows = name), mark);
        const began = await turnTo(proxy.url);
        return (await stage.seen(mark)) - began;
      },
    });
    return rows;
  }
  const few = await measureWith(50);
  const many = await measureWith(5000);
  proxy.close();
  return [excess("First rows with 5,000 stored sessions, against 50", many, few, 50)];
}
