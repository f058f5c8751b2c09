// Shows that each of the soak test's counts can fail. An entry has a source file, the guard in it that
// keeps the count at zero, and the code that replaces the guard. Further guards may follow in the same way.
export const guards = {
  twice: [
    "src/sessions/admission/submit-once.ts",
    "await find(backend, sessionId, key)",
    "await backend.submit(sessionId, input)",
  ],
  agent: [
    "src/sessions/admission/prepare-session.ts",
    "if (select) await backend.selectAgent(session.id, agent);",
    "",
  ],
  pending: [
    "src/sessions/admission/refusals.ts",
    "const request = own[0] ??",
    "const request = undefined ??",
  ],
  lost: [
    "src/sessions/drafts/drafts.ts",
    'if (status === "admitted") return this.removeSent',
    "if (status) return this.removeSent",
  ],
  differ: ["src/sessions/store/store.ts", "record.requests.replace(listed, asOf)", "record"],
  stopped: ["src/sessions/stop.ts", "await shellsOf(backend, ids())", "[] as RunningShell[]"],
  // Either of these two is enough: the prompt's fixed key, and the lock between windows.
  startedTwice: [
    "src/features/launch/queue/send-entry.ts",
    "heldKey: key,",
    "",
    "src/features/launch/queue/slots.ts",
    "`${this.server}.lock`",
    "`${Math.random()}.lock`",
  ],
  neverStarted: [
    "src/features/launch/queue/entries.ts",
    "new StoredTable(storage,",
    "new StoredTable({ get() {}, async update() {} },",
  ],
  overCap: [
    "src/features/launch/queue/slots.ts",
    "(await backend.running())",
    "this.options.store.roots().flatMap((it) => (it.running ? it.session.id : []))",
  ],
  pastLimit: ["src/features/limits/limit-stopper.ts", "family.some(goesOn) &&", "false &&"],
  // These two are for the undo-property test.
  author: ["src/features/review/attribution/attribution.ts", 'author !== "others"', "author"],
  existed: ["src/features/review/undo/turn-transitions.ts", "first?.existed === true", "!first"],
  // These two are for the run-epic test.
  unitInFlight: [
    "src/features/launch/session-start.ts",
    "beforeSending, heldKey }",
    "beforeSending }",
  ],
  unitStarted: [
    "src/features/launch/launch-mode.ts",
    'isUnderWay ? "started"',
    'false ? "started"',
  ],
  // This one is for the queue-property test.
  unchecked: ["src/features/landing/land.ts", "if (result?.failure)", "if (result && false)"],
};

/** A Vite plugin that runs the source without one guard. */
export function withoutGuard(name) {
  if (!guards[name]) throw new Error(`BREAK is one of ${Object.keys(guards).join(", ")}.`);
  return {
    name: "without-guard",
    enforce: "pre",
    transform(source, path) {
      const at = guards[name].findIndex((file, index) => index % 3 === 0 && path.endsWith(file));
      if (at < 0) return undefined;
      const [file, guard, instead] = guards[name].slice(at);
      if (!source.includes(guard)) throw new Error(`${file} no longer has: ${guard}`);
      return source.replace(guard, instead);
    },
  };
}
