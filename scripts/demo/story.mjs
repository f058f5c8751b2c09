// What the scripted model says and does in the demo. The tools that it calls are OpenCode's real ones.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { call, INTERVIEW, roundReply } from "../sandbox/model.mjs";

const HEADLINES = {
  Friendly: "Nearly there! Proceed to checkout",
  Plain: "Proceed to checkout",
};
const FIND_COPY = "Find the text of the checkout banner in ";
const CHECK_TESTS = "Check whether a test depends on the banner's text in ";

const say = (text, ...tools) => ({ text, pace: 90, tools: tools.length ? tools : undefined });

export function scriptStory(model, workbase) {
  // The empty cue matches every message, and later scripts take precedence.
  model.script(
    "",
    say(
      "This demo's model is scripted, so it cannot answer what you type. " +
        "Run **Start Agency Work** and pick `fix-copy` to see its story, " +
        "or use your own models with `npm start -- FOLDER`.",
    ),
  );
  model.script(
    "Agency worker launch target",
    say(
      "This demo's model is scripted, and its story needs a checkout, which an epic or a task " +
        "with phases does not have. Run **Start Agency Work** again and pick `fix-copy`.",
    ),
  );
  scriptWorker(model, workbase);
  scriptInterviewer(model);
  scriptSubagent(
    model,
    FIND_COPY,
    {
      "README.md": "I will start with the README, to see how this repository is laid out.",
      "src/cart.ts": "The cart may build some of the text itself, so I will read that next.",
      "src/banner.ts": "The cart only does sums. That leaves the banner's own module.",
    },
    "The text is the `HEADLINE` constant in `src/banner.ts`, and it is defined nowhere else.",
  );
  scriptSubagent(
    model,
    CHECK_TESTS,
    {
      "package.json": "First I will look at the manifest, to see how the tests are set up.",
      "test/cart.test.ts": "There is one test file. I will check what it asserts.",
    },
    "The only test is about shipping, so the banner's text can change freely.",
  );
}

function scriptWorker(model, workbase) {
  function checkoutOf({ prompt }) {
    const [, task, phase] = /execution-unit:\w+\/([^/.\s]+)(?:\/([^.\s]+))?/.exec(prompt);
    return workbase.checkout(task, phase);
  }

  model.script(
    "Agency worker launch target: execution-unit:",
    (request) =>
      say(
        "This is a demo: my words are scripted, but the tools and the files are real. " +
          "I will fix the checkout banner, and two sub-agents will look around first.",
        call.subagent("explore", "Find the banner's text", FIND_COPY + checkoutOf(request)),
        call.subagent("general", "Check the tests", CHECK_TESTS + checkoutOf(request)),
      ),
    say(
      "The text is in one place and no test depends on it. One choice is yours.",
      call.question("Which tone should the banner use?", Object.keys(HEADLINES)),
    ),
    (request) => {
      const banner = join(checkoutOf(request), "src/banner.ts");
      const before = /HEADLINE = .*/.exec(readFileSync(banner, "utf8"))?.[0];
      const after = `HEADLINE = "${chosenHeadline(request)}";`;
      return before && before !== after
        ? say("I will rewrite the headline.", call.edit(banner, before, after))
        : say("I see nothing to change, and will read the file to be sure.", call.read(banner));
    },
    (request) =>
      say(
        `### Summary\n\n- The headline for \`src/banner.ts\` is "${chosenHeadline(request)}".\n` +
          "- No test needed a change.\n- Nothing is committed, so you can review the checkout.\n\n" +
          "That is the end of the demo's script. `npm start -- FOLDER` uses your own models.",
      ),
  );
}

function scriptInterviewer(model) {
  const reply = (cue, content) =>
    model.script(cue, (request) => ({ ...roundReply(request, content(request)), pace: 30 }));
  reply(INTERVIEW, () => ({
    note: "This demo's model is scripted, so it has nothing to add to that.",
  }));
  reply("Interview me about", () => ({
    note: "This demo's model is scripted, so it asks the same about every idea.",
    sections: { Goal: "Build the idea above in the sample shop." },
    questions: [
      { id: "who", text: "Who is it for?", options: ["Shoppers", "Staff"], suggested: "Shoppers" },
      {
        id: "when",
        text: "When must it ship?",
        options: ["This month", "No date"],
        suggested: "No date",
      },
    ],
  }));
  reply("My answers to round", ({ prompt }) => ({
    note: "I have written your answers down. Finish the spec when you like.",
    sections: {
      Decisions: [...prompt.matchAll(/^(.+)\n→ (.+)$/gm)]
        .map(([, asked, said]) => `- ${asked} ${said}`)
        .join("\n"),
    },
  }));
}

function chosenHeadline({ results }) {
  const friendly = results.some((result) => result.includes('"Friendly"'));
  return friendly ? HEADLINES.Friendly : HEADLINES.Plain;
}

/** A sub-agent that reads each file of `remarks` in the folder that follows `cue` in its prompt. */
function scriptSubagent(model, cue, remarks, finding) {
  const reads = Object.entries(remarks).map(([file, remark]) => ({ prompt }) => {
    const checkout = prompt.split(cue).at(-1).trim();
    return { ...say(remark, call.read(join(checkout, file))), pace: 160 };
  });
  model.script(cue, ...reads, say(finding));
}
