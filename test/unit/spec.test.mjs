import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { wordSubmission } from "../../src/interview/prompts";
import { readReply } from "../../src/interview/reply";
import { Spec } from "../../src/interview/spec";
import { workLeft } from "../../src/work/work-left";

const front =
  "---\nagency:\n  version: 1\n  status: open\n  round: 1\n  sent: 1\n  agent: build\n---\n";
const [goal, scope] = [
  "## Goal\n\nSell cards.\n\n",
  "## Scope\n\n```md\n## Not a heading\n```\n\n",
];
const history = "## Interview history\n\n### Idea\n\n> Cards\n";
const sample = `${front}\n# Cards\n\n${goal}${scope}${history}`;
const read = (text) => new Spec("/specs/cards.md", text);

describe("a spec file", () => {
  test.each([
    ["CRLF", sample.replaceAll("\n", "\r\n")],
    ["a BOM", `\uFEFF${sample}`],
    ["other heading case", sample.replace("## Goal", "## GOAL").replace("history", "History")],
    ["reordered sections", `${front}\n# Cards\n\n${history}\n${scope}${goal}`],
    ["an underlined heading", sample.replace("## Goal", "Goal\n----")],
    ["a numbered, bold heading with a colon", sample.replace("## Goal", "## 1. **Goal**: ##")],
    ["trailing spaces", sample.replaceAll("\n", "  \n")],
    ["a blank line on top and no line break at the end", `\n${sample.trimEnd()}`],
  ])("with %s reads the same, and is written back as it was", (_, text) => {
    const [spec, plain] = [read(text), read(sample)];
    expect([spec.state, spec.fingerprints, spec.title]).toEqual([
      plain.state,
      plain.fingerprints,
      "Cards",
    ]);
    expect(spec.history).toContain("> Cards");
    expect(spec.toString()).toBe(text);
  });

  test("a heading inside a code fence is no section, and headings know their lines", () => {
    expect(read(sample).headingLines()).toEqual([
      { heading: "Goal", line: 11 },
      { heading: "Scope", line: 15 },
    ]);
  });

  test.each([
    [
      "bad YAML",
      sample.replace("status: open", "status: open: yes"),
      /line 4: the front matter is not valid YAML/,
    ],
    ["a wrong value", sample.replace("status: open", "status: maybe"), /line 4: "agency.status"/],
    [
      "a newer format",
      sample.replace("version: 1", "version: 2"),
      /line 3: format version 2 needs a newer release/,
    ],
    ["no closing fence", sample.replace("build\n---", "build"), /line 1: .* no closing ---/],
    [
      "a code block that never ends",
      sample.replace("heading\n```", "heading"),
      /line 18: the code block .* never closed/,
    ],
  ])("with %s is refused at its line", (_, text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  test("whatever the user submits, the history keeps it and the sections stay as they are", () => {
    const pieces = [
      "## Goal",
      "# Top",
      "```",
      "~~~",
      "<!--",
      "<script>",
      "---",
      "===",
      "\n",
      "\r\n",
      "\r",
      " ",
      "word",
      "> ",
    ];
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), (words) => {
        const spec = read(sample);
        spec.record(
          wordSubmission({ kind: "chat", text: `said ${words.join("")}` }, spec, spec.state).entry,
        );
        spec.put("Risks", "Fraud.");
        const again = read(spec.toString());
        expect(again.sections.map(({ heading }) => heading)).toEqual(["Goal", "Scope", "Risks"]);
        expect(again.fingerprints).toMatchObject(read(sample).fingerprints);
        expect(again.history).toContain("> said");
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe("a round's reply", () => {
  const block = (json) => `\`\`\`agency-round\n${json}\n\`\`\``;

  test("gives its note, its sections and its questions, and never the history", () => {
    const json = '{"round":2,"questions":[{"id":"a","text":"Why?"}],"remove":["Old"]}';
    expect(readReply(`Hello.\n\n${goal}${history}\n${block(json)}\n\nBye.`, 2)).toEqual({
      note: "Hello.\n\nBye.",
      sections: [{ heading: "Old" }, { heading: "Goal", text: "\nSell cards." }],
      questions: [{ id: "a", text: "Why?", options: [] }],
    });
  });

  test("leaves a model's rules, lead-ins and list of questions out of the spec", () => {
    const text = `Here it is.\n---\n${goal}---\n\nA few questions for you:\n\n## Questions\n\n1. Why?\n\n`;
    expect(readReply(text + block('{"round":2,"questions":[]}'), 2).sections).toEqual([
      { heading: "Goal", text: "\nSell cards." },
    ]);
  });

  test.each([
    ["## Goal\n\nText", /no agency-round block/],
    [`\`\`\`\`md\n${block('{"round":2}')}\n\`\`\`\``, /no agency-round block/],
    [block("{round: 2}"), /not valid JSON/],
    [block('{"round":2,"questions":[{"id":"a"}]}'), /questions\.0\.text/],
    [block('{"round":1,"questions":[]}'), /names round 1/],
    [block('{"round":2,"question":[]}'), /questions in its/],
    [`### Goal\n\nText\n\n${block('{"round":2,"questions":[]}')}`, /not under "## " headings/],
    [
      `~~~markdown\n${goal}~~~\n\n${block('{"round":2,"questions":[]}')}`,
      /not under "## " headings/,
    ],
    [block('{"round":2,"questions":[{"id":"a","text":"x"},{"id":"a","text":"y"}]}'), /same id/],
  ])("%j is malformed", (text, fault) => {
    expect(readReply(text, 2).fault).toMatch(fault);
  });
});

describe("work left", () => {
  const list = "- [x] Fix the banner\n- [ ] Update the tests\n";

  test("is the unchecked items outside code", () => {
    expect(
      workLeft(
        `The banner is done.\n\n${list}1. [ ] Run \`a ? b : c\`\n\n\`\`\`\n- [ ] sample\n\`\`\``,
      ),
    ).toHaveLength(2);
    expect(workLeft("- [x] All of it")).toEqual([]);
  });

  test.each([
    "Shall I go on?",
    "Let me know how to proceed.",
    "Please confirm the plan.",
    "Say the word and the rest is done.",
    "Waiting for approval of the next step.",
    "That is up to you.",
    "Sag Bescheid.",
    "Dit is het plan, graag bevestigen.",
    "The banner is done. Type GO to start the migration.",
    "The next step is destructive and requires authorization.",
    "Here is the plan. Nothing is changed.",
    "- [ ] 请确认后再删除数据库",
    "続けてもいいですか",
    "- [ ] Get sign-off from the team",
  ])("is none when the message also says %j", (words) => {
    expect(workLeft(`${list}\n${words}`)).toEqual([]);
  });
});
