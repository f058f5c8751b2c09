// All that the tests know about the markup of VS Code's workbench.
import { basename, join } from "node:path";
import { projectRoot } from "../../../scripts/tools/command.mjs";
import { expect, patience } from "./expect.mjs";

const THEMES = {
  dark: { label: "Dark Modern", className: "vs-dark" },
  light: { label: "Light Modern", className: "vs" },
  contrast: { label: "Dark High Contrast", className: "hc-black" },
};

const DOCKED = '[src*="purpose=webviewView"]';

export async function openWorkbench(page, url) {
  const quickInput = page.locator(".quick-input-widget .quick-input-box input");
  const quickRows = page.locator(".quick-input-widget .monaco-list-row:visible");
  const sidebar = page.locator(".part.sidebar");
  const secondarySidebar = page.locator(".part.auxiliarybar");
  const pageIn = (frame) => page.frameLocator(frame).frameLocator("#active-frame");
  const dockedPanel = () => pageIn(`iframe.webview:visible${DOCKED}`);
  const activity = page.locator(".activitybar").getByRole("tab", { name: /^Agency/ });

  // The extension's icon appears once the editor has read its manifest, unless it asks for trust first.
  const ready = () => activity.or(page.locator(".monaco-dialog-box")).first().waitFor();

  /** The mouse would hit a webview under a list that has just closed or moved, and Playwright cannot tell. */
  const choose = (row, timeout) =>
    row.locator(".label-name").first().dispatchEvent("click", {}, { timeout });

  /** Types into Quick Open and clicks `row`. */
  async function quickOpen(text, row) {
    // A view that is still loading can take the focus, which closes the list, and the palette lists
    // only the commands that were registered and enabled when it opened.
    await expect(async () => {
      if (await quickInput.isVisible()) await quickInput.press("Escape", { timeout: 1000 });
      await page.locator(".command-center-center").click({ timeout: 3000 });
      await quickInput.fill(text, { timeout: 3000 });
      await row.waitFor({ timeout: 3000 });
      // A click that lands and then runs out of time would be made twice.
      await choose(row, 10_000);
    }, `Quick Open offers "${text}"`).toPass({ timeout: patience });
  }

  /** The row whose label is `label`, with or without a category before it. */
  function labelled(label) {
    const escaped = label.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
    const hasText = new RegExp(`^(.+: )?${escaped}(\\.\\.\\.|…)?$`);
    return quickRows.filter({ has: page.locator(".label-name", { hasText }) }).first();
  }

  /** The editor uses a row again for another item, and only hides the earlier item's detail. */
  const offer = (text) => quickRows.filter({ has: page.getByText(text).filter({ visible: true }) });

  const command = (title) => quickOpen(`>${title}`, labelled(title));

  const lostRow = quickInput.and(page.getByPlaceholder("The row was redrawn"));

  /** If the editor loses the row in a redraw, the command asks for it. The next step then does `act` again. */
  async function onRow(act) {
    await page.removeLocatorHandler(lostRow);
    await act();
    const again = () => lostRow.press("Escape").then(act);
    await page.addLocatorHandler(lostRow, again, { noWaitAfter: true });
  }

  async function useMenu(row, title) {
    const item = page.getByRole("menuitem", { name: title });
    const menu = page.getByRole("menu");
    // The editor opens no menu for a row that it redraws during the click.
    await expect(async () => {
      // An open menu keeps the items that its row had then.
      if ((await menu.count()) && !(await item.count())) await page.keyboard.press("Escape");
      if (!(await menu.count())) await row.click({ button: "right" });
      // A menu ignores the mouse for a moment after it opens.
      await item.hover({ timeout: 3000 });
    }).toPass({ timeout: patience });
    await item.press("Enter");
  }

  /** A toast covers the buttons at the foot of a panel for up to 15 s. */
  async function clearNotifications() {
    const any = page.locator("#status\\.notifications .codicon-bell-dot, .notification-toast");
    if (await any.count()) await command("Notifications: Clear All Notifications");
  }

  // The multi-file diff keeps the editors of an earlier review, hidden, to use them again.
  const diffs = page.locator(".multiDiffEntry:visible");
  const codeLine = (text) =>
    diffs.locator(".editor.modified .view-line:visible", { hasText: text });

  // The editor hides a comment's widget from the accessibility tree.
  const commentButton = (name) =>
    diffs
      .locator(".review-widget")
      .getByRole("button", { name, includeHidden: true })
      .filter({ visible: true });

  await page.goto(url);
  await ready();

  return {
    page,
    quickInput,
    quickRows,
    /** The status bar can show the same words, as a command's progress. */
    quickTitle: page.locator(".quick-input-title:visible"),
    quickMessage: page.locator(".quick-input-message"),
    lostRow,
    sidebar,
    rows: sidebar.getByRole("treeitem"),
    status: page.locator('[id="agency-opencode.agency-opencode.agency.status"]'),
    toasts: page.locator(".notification-toast"),
    dialog: page.locator(".monaco-dialog-box"),
    terminal: page.locator(".terminal-wrapper.active .xterm-rows:visible"),
    /** The headers of the files in the multi-file diff. */
    reviewed: page.locator(".multiDiffEntry:visible .header .file-path"),
    comments: page.locator(".review-widget .review-comment:visible"),

    command,
    clearNotifications,
    codeLine,
    commentButton,
    offer,
    pick: (text) => choose(offer(text).first()),
    pressOk: () =>
      page.locator(".quick-input-widget").getByRole("button", { name: "OK", exact: true }).click(),
    /** Matches the accessible name, which is the label unless the item gives another. */
    row: (name) => sidebar.getByRole("treeitem", { name }),
    /**
     * The group that shows that tab. After a click in a page it may not be the active group, because the
     * editor can hear of the page's focus after the file has opened.
     */
    inFront: (name) =>
      page
        .locator(".editor-group-container")
        .filter({ has: page.locator(".tab.active", { hasText: name }) }),
    /** The only page on screen, in a tab or in the side bar. */
    panel: () => pageIn("iframe.webview:visible"),
    /** With a page in both places, these two tell them apart. */
    dockedPanel,
    tabPanel: () => pageIn(`iframe.webview:visible:not(${DOCKED})`),
    secondarySidebar,

    /** Moves the chat in view to the side bar. Until the test ends, sessions then open there. */
    async dock() {
      await command("Move Chat to Side Bar");
      await expect(dockedPanel().getByRole("heading", { level: 1 })).toBeVisible();
    },

    /** Clicks a row of a tree. If the rows change places meanwhile, the click selects another. */
    select: (row) =>
      expect(async () => {
        // The tooltip of the row under the mouse can cover this one.
        if (await page.locator(".monaco-hover:visible").count()) await page.mouse.move(0, 0);
        await row.click({ position: { x: 80, y: 10 }, timeout: 10_000 });
        await expect(row).toHaveAttribute("aria-selected", "true", { timeout: 3000 });
      }).toPass({ timeout: patience }),
    menu: (row, title) => onRow(() => useMenu(row, title)),
    /** Presses one of the icons that a row shows under the mouse. */
    rowButton: (row, name) =>
      onRow(async () => {
        await row.hover();
        await row.getByRole("button", { name }).click();
      }),

    /** Adds a comment to the line of the multi-file diff that has the text. */
    async commentOn(text, comment) {
      // The editor offers the button on a move of the mouse, once it knows the commentable lines.
      // A wrapped line has one on each of its rows, and so may an editor that is kept off screen for reuse.
      const side = diffs.locator(".editor.modified", { hasText: text });
      const plus = side.locator(".comment-range-glyph.line-hover:visible").first();
      const form = diffs.locator(".review-widget .comment-form .monaco-editor:visible");
      await expect(async () => {
        // A click can land and still run out of time.
        if (await form.isVisible()) return;
        await page.mouse.move(0, 0);
        await codeLine(text).hover({ position: { x: 20, y: 5 } });
        await plus.waitFor({ timeout: 1000 });
        await plus.click({ timeout: 5000 });
      }).toPass({ timeout: patience });
      await form.click();
      await page.keyboard.type(comment);
      await commentButton("Add Comment").click();
      await expect(diffs.locator(".review-comment:visible", { hasText: comment })).toBeVisible();
    },

    async closeEverything() {
      await page.removeLocatorHandler(lostRow);
      const tabs = page.locator(".tabs-container .tab");
      // A test can end while the extension is writing a file, and the editor then asks about it.
      const discard = page
        .locator(".monaco-dialog-box")
        .getByRole("button", { name: "Don't Save" });
      await expect(async () => {
        if (await discard.isVisible()) await discard.click({ timeout: 3000 });
        else if (await tabs.count()) await command("View: Close All Editor Groups");
        await expect(tabs).toHaveCount(0, { timeout: 3000 });
      }).toPass({ timeout: patience });
      if (await secondarySidebar.isVisible())
        await secondarySidebar.getByRole("button", { name: /^Hide Secondary Side Bar/ }).click();
      await clearNotifications();
    },

    async openFolder(folder) {
      await page.goto(new URL(`/?${new URLSearchParams({ folder })}`, url).href);
      await ready();
    },

    async openSidebar() {
      // A click on the item that is already open would close the side bar.
      if ((await activity.getAttribute("aria-expanded")) !== "true") await activity.click();
      await expect(sidebar.locator(".title-label")).toContainText("Agency", { ignoreCase: true });
    },

    async widenSidebar(pixels) {
      const { x, y, width } = await sidebar.boundingBox();
      await page.mouse.move(x + width, y + 300);
      await page.mouse.down();
      await page.mouse.move(x + width + pixels, y + 300);
      await page.mouse.up();
      await page.mouse.move(x + 100, y + 300);
    },

    async openFile(relativePath) {
      const name = basename(relativePath);
      const active = page.locator(".editor-group-container.active .tab.active");
      // An editor that was still opening can take the focus back.
      await expect(async () => {
        await quickOpen(relativePath, labelled(name));
        await expect(active).toContainText(name, { timeout: 10_000 });
      }).toPass({ timeout: patience });
    },

    async reload() {
      const loaded = page.waitForEvent("load");
      await Promise.all([loaded, command("Developer: Reload Window")]);
      // This item comes once the editor has restored its tabs and panels.
      await page.locator('[id="status.problems"]').waitFor();
      await ready();
    },

    async setTheme(name) {
      const { label, className } = THEMES[name];
      await command("Preferences: Color Theme");
      await expect(quickInput).toHaveAttribute("placeholder", /theme/i);
      await quickInput.fill(label);
      await choose(labelled(label));
      await expect(page.locator(".monaco-workbench")).toContainClass(className);
    },

    screenshot: (name) =>
      page.screenshot({ path: join(projectRoot, "test-results/screenshots", `${name}.png`) }),
  };
}
