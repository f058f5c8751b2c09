import { excess, medians, ratio } from "./figures.mjs";

/** A stored session of alternating prompts and replies. Its last message has the mark. */
export async function importSession({ box, folder: directory }, id, count, template) {
  const client = await box.client();
  const info =
    template ?? (await client.session.create({ agent: "build", location: { directory } }));
  const model = { providerID: "scripted", id: "m" };
  const messages = Array.from({ length: count }, (_, n) => {
    const head = { id: `msg_${id}_${n}`, time: { created: 1000 + n, completed: 1000 + n } };
    if (n % 2 === 0)
      return { ...head, type: "user", text: `Prompt ${n}`, time: { created: 1000 + n } };
    const text = `Reply **${n}**, with some \`code\` and a list:\n\n- one\n- two\n\n${n === count - 1 ? "MARK-last " : ""}Done.`;
    return { ...head, type: "assistant", agent: "build", model, content: [{ type: "text", text }] };
  });
  await client.experimental.session.import({
    info: { ...info, id, title: id },
    messages,
    location: info.location,
  });
  return info;
}

function openEmpty(stage) {
  return stage.inHost(({ vscode }) => {
    const began = Date.now();
    const panel = vscode.window.createWebviewPanel("empty", "Empty", -1, { enableScripts: true });
    const focus = "<script>document.querySelector('textarea').focus()</script>";
    panel.webview.html = `<!doctype html><body><p>MARK-last </p><textarea></textarea>${focus}</body>`;
    return { began };
  });
}

export async function panel(stage) {
  const rounds = 7;
  let template;
  // A session for each sample, so that none is in the extension's memory already.
  for (let round = 0; round <= rounds; round++) {
    template = await importSession(stage, `ses_short${round}`, 20, template);
    await importSession(stage, `ses_long${round}`, 2000, template);
  }
  await stage.run("agency.refresh");
  const open = (name) => (round) =>
    stage.run("agency.openSession", { sessionId: `ses_${name}${round}` });
  const untilLast = (opener) => async (round) => {
    await stage.rest();
    const { began } = await opener(round);
    return (await stage.seen("MARK-last")) - began;
  };
  const untilTyped = (opener) => async (round) => {
    await stage.rest();
    const { began } = await opener(round);
    await stage.seen("focused");
    await stage.page.keyboard.press("x");
    return (await stage.seen("typed")) - began;
  };
  const times = await medians(rounds, {
    empty: untilLast(() => openEmpty(stage)),
    short: untilLast(open("short")),
    long: untilLast(open("long")),
    typedEmpty: untilTyped(() => openEmpty(stage)),
    typed: untilTyped(open("short")),
  });
  return [
    ratio("2,000 messages until the last shows, against 20", times.long, times.short, 1.3),
    excess("The same, against an empty webview", times.long, times.empty, 250),
    ratio("Open a panel until a typed character shows", times.typed, times.typedEmpty, 1.5),
  ];
}
