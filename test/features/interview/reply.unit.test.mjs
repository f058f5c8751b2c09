import { describe, expect, test } from "vitest";
import { readReply } from "../../../src/features/interview/reply";
import { block, interviewOn } from "../../support/rounds.mjs";

const play = (reply, spec = "# Cards\n", more = {}) => interviewOn(spec).play(reply, more);
const asking = '{"round":2,"questions":[{"id":"a","text":"Who pays?","options":["Us","Them"]}]}';
const two = "## Goal\n\nSell cards.\n\n## Scope\n\nOnline.";
const both = { Goal: "Sell cards.", Scope: "Online." };

describe("a reply's sections reach the spec with no repair", () => {
  test.each([
    ["in tags", `<spec>\n${two}\n</spec>\n\n${block(asking)}`],
    ["in tags that are never closed", `<spec>\n${two}\n\n${block(asking)}`],
    ["in tags that hold the block too", `<spec>\n${two}\n${block(asking)}\n</spec>`],
    [
      "in a pair of tags each",
      `<spec>${two.replace("\n\n## S", "</spec>\n<spec>\n## S")}</spec>\n${block(asking)}`,
    ],
    ["in tags in a fence", `${block(`<spec>\n${two}\n</spec>`, "xml")}\n${block(asking)}`],
    ["with no tags", `${two}\n\n${block(asking)}`],
    ["after the block", `${block(asking)}\n\n${two}`],
    ["before a json fence", `${two}\n\n${block(asking, "json")}`],
    ["before a fence with no label", `${two}\n\n${block(asking, "")}`],
    ["before bare JSON", `${two}\n\n${asking}`],
    ["before a block that is never closed", `${two}\n\n\`\`\`agency-round\n${asking}`],
    ["before a block in a tag", `${two}\n\n<agency-round>\n${asking}\n</agency-round>`],
    ["before a block in YAML", `${two}\n\n${block("round: 2\nquestions:\n  - text: Who pays?")}`],
    [
      "before almost-JSON",
      `${two}\n\n${block("{round: 2, // mine\nquestions: [{'text': “Who pays?”},]}")}`,
    ],
    ["under ### headings", `${two.replaceAll("##", "###")}\n\n${block(asking, "json")}`],
    ["under # headings", `${two.replaceAll("##", "#")}\n\n${block(asking)}`],
    ["under bold headings", `${two.replace(/## (\w+)/g, "**$1**")}\n\n${block(asking)}`],
    ["under underlined headings", `${two.replace(/## (\w+)/g, "$1\n---")}\n\n${block(asking)}`],
    ["under the title", `# Cards\n\n${two}\n\n${block(asking)}`],
    ["in a markdown fence", `${block(two, "markdown")}\n\n${block(asking)}`],
    ["in a markdown fence with the block", block(`${two}\n\n${block(asking)}`, "markdown")],
    ["before a tool call", [two, `Checked the cart.\n\n${block(asking)}`]],
    ["in the block", block(JSON.stringify({ ...JSON.parse(asking), sections: both }))],
  ])("%s", (_, reply) => {
    const { fault, bodies, questions, offered } = play(reply);
    expect([fault, bodies, offered]).toEqual([undefined, both, []]);
    expect(questions).toMatchObject([{ text: "Who pays?" }]);
  });
});

test.each([
  [
    '{"round":"2","questions":[{"id":1,"text":"How many?","options":[10,25],"suggested":25}]}',
    [{ id: "1", text: "How many?", options: ["10", "25"], suggested: "25" }],
  ],
  [
    '{"questions":[{"question":"Who?","options":[{"id":"a","label":"Us","description":"cheap"},{"label":"Them"}],"suggested":"a"}]}',
    [{ id: "q1", text: "Who?", options: ["Us — cheap", "Them"], suggested: "Us — cheap" }],
  ],
  ['{"round":2,"questions":["Why?"]}', [{ id: "q1", text: "Why?", options: [] }]],
  [
    '[{"id":"a","text":"Why?"},{"id":"a","text":"Why?"}]',
    [
      { id: "a", text: "Why?", options: [] },
      { id: "a-2", text: "Why? (2)", options: [] },
    ],
  ],
  ['{"round":2}', []],
  ['{"round":2,"questions":null,"remove":null}', []],
])("the block %s is read", (json, questions) => {
  expect(readReply(block(json), 2)).toEqual({ note: "", sections: [], questions });
});

test.each([
  "Three decisions remain.",
  "A few questions for you:",
  "---\n\nLet me know what you think.",
  "Still to settle:\n\n1. Who pays?\n   - Us\n   - Them",
  "1. **Payment**: who should cover the fee?",
  "## Questions\n\n1. Who pays?",
])("the remark %j before the block is shown as the note, and stays out of the spec", (talk) => {
  const { bodies, note } = play(`Hello.\n---\n${two}\n\n${talk}\n\n${block(asking)}\n\nBye.`);
  expect(bodies).toEqual(both);
  expect(note).toBe(`Hello.\n\n${talk.replace("---\n\n", "")}\n\nBye.`);
});

test.each([
  ["Questions", "Support answers these in the FAQ."],
  ["Errors", "Each has a code.\n\nThe API returns one of:"],
  ["Goal", "Sell cards.\n---\nOnline first."],
  ["Quiz", `A round looks like this:\n\n${block('{"round":7,"score":3}', "json")}`],
  ["Format", `Like this:\n\n${block("<spec>\n## Not a heading\n</spec>", "xml")}`],
])("the section %s is kept as written, also when it is given again", (heading, text) => {
  for (const dress of [(it) => it, (it) => `<spec>\n${it}\n</spec>`]) {
    const interview = interviewOn("# Cards\n");
    const reply = `${dress(`## ${heading}\n\n${text}`)}\n\n${block(asking)}`;
    expect(interview.play(reply).bodies).toEqual({ [heading]: text });
    expect(interview.play(reply)).toMatchObject({ written: [], offered: [] });
  }
});

test("between the tags nothing is taken for a remark", () => {
  const text = "Sell cards.\n\nThree decisions remain.";
  expect(play(`<spec>\n## Goal\n\n${text}\n</spec>\n${block()}`).bodies).toEqual({ Goal: text });
});

test("a section that only says it is unchanged keeps its text", () => {
  expect(play(`## Goal\n\n_(unchanged)_\n\n## Scope\n\n${block()}`, two).bodies).toEqual(both);
});

test.each([
  ["a section outside the tags", `<spec>\n${two}\n</spec>\n\n## Risks\n\nFraud.`, "Risks"],
  ["text in the tags with no heading", `<spec>\nFraud.\n\n${two}\n</spec>`, "Untitled"],
  ["text under the title", `# Cards\n\nFraud.\n\n${two}`, "Cards"],
  [
    "an addition to the history",
    `${two}\n\n## Interview history\n\nFraud.`,
    "Notes on the interview",
  ],
])("%s is proposed", (_, text, heading) => {
  const { bodies, offered } = play(`${text}\n\n${block()}`);
  expect(bodies).toEqual(both);
  expect(offered).toEqual([
    { heading, after: expect.stringContaining("Fraud."), reason: "unplaced" },
  ]);
});

test.each([
  ["## Goal\n\nText", /no agency-round block/],
  [`## Quiz\n\n${block('{"questions":[]}', "json")}\n\n## Goal\n\nText`, /no agency-round block/],
  [block('{"round": 2 ]] :: {'), /not valid JSON/],
  [block('{"round":2,"questions":[{"id":"a"}]}'), /question 1 .* has no "text"/],
  [block('{"round":1,"questions":[]}'), /names round 1/],
  [`## Goal\n\n~~~js\ncode\n\n${block()}`, /never closed/],
])("%j needs a repair", (text, fault) => {
  expect(readReply(text, 2).fault).toMatch(fault);
});

test("a reply that finishes the spec needs no block", () => {
  expect(play(two, "# Cards\n", { finish: true })).toMatchObject({
    fault: undefined,
    bodies: both,
  });
});

describe("of two sections with one heading", () => {
  const spec = "# Web\n\n## Notes\n\nFirst.\n\n# Server\n\n## Notes\n\nSecond.\n";
  const notes = ({ bodies }) => [bodies["Notes (Web)"], bodies["Notes (Server)"]];

  test.each([
    ["its name", "## Notes (Server)\n\nNew.", {}],
    ["the heading above it", "# Server\n\n## Notes\n\nNew.", {}],
    ["the user's comment", "## Notes\n\nNew.", { about: "Notes (Server)" }],
    ["their order", "## Notes\n\nFirst.\n\n## Notes\n\nNew.", {}],
  ])("%s tells which changes", (_, text, roundTag) => {
    expect(notes(play(`${text}\n\n${block()}`, spec, roundTag))).toEqual(["First.", "New."]);
  });

  test("neither changes if nothing tells, and the text is proposed", () => {
    const result = play(`## Notes\n\nNew.\n\n${block('{"remove":["Notes"]}')}`, spec);
    expect(notes(result)).toEqual(["First.", "Second."]);
    expect(result.offered.at(-1)).toMatchObject({ after: "\nNew.", reason: "unplaced" });
  });
});

describe("a user's edit", () => {
  const spec = "## Goal\n\nSell cards. Ship them.\n\n- Red\n- Blue\n";
  const goal = (text) => `## Goal\n\n${text}\n\n${block()}`;

  test.each([
    [
      "an added sentence",
      "Ship them.",
      "Ship them. No tills.",
      "Sell more.",
      "No tills. Sell more.",
    ],
    [
      "a changed word",
      "Sell cards",
      "Never sell cards",
      "Sell cards. Soon.",
      "Never sell cards. Soon.",
    ],
    ["a deleted line", "- Red\n", "", "Sell more.\n\n- Red", "Sell more.\n\n- Blue"],
    ["a new order", "- Red\n- Blue", "- Blue\n- Red", "- Red\n- Blue", "1. Blue\n2. Red"],
    [
      "a sentence in Japanese",
      "Ship them.",
      "店舗は対象外。",
      "カードを売る。",
      "カードを売る。店舗は対象外。",
    ],
  ])("that is %s is never written over, in any later round", (_, from, to, without, kept) => {
    const interview = interviewOn(spec);
    interview.edit(from, to);
    const clash = { written: [], offered: [{ heading: "Goal", reason: "clash" }] };
    expect(interview.play(goal(without))).toMatchObject(clash);
    expect(interview.play(goal(kept))).toMatchObject({ written: ["Goal"], offered: [] });
    expect(interview.play(goal(without))).toMatchObject(clash);
  });

  test("keeps its section from being removed, as does what the interview began with", () => {
    const interview = interviewOn(spec);
    interview.play(`## Risks\n\nFraud.\n\n${block()}`);
    interview.edit(/$/, "\n## Mine\n\nBy hand.\n");
    const { bodies, offered } = interview.play(block('{"remove":["Goal","Risks","Mine"]}'));
    expect([bodies, offered.map(({ heading }) => heading)]).toEqual([
      { Goal: "Sell cards. Ship them.\n\n- Red\n- Blue", Mine: "By hand." },
      ["Goal", "Mine"],
    ]);
  });
});

describe("a section that stands for its old text with a placeholder", () => {
  const api = (text) =>
    play(`<spec>\n## API\n\n${text}\n</spec>\n${block()}`, "## API\n\nadd(id).\n");

  test.each([
    "... existing text ...\nAlso void(id).",
    "… existing text … Also void(id).",
    "[Previous content unchanged]\n\nAlso void(id).",
    "<!-- rest of the section as before -->\nAlso void(id).",
    "- ...\n- void(id)",
    "_(unchanged)_\n\nAlso void(id).",
    "Same as before.\n\nAlso void(id).",
  ])("is proposed, not written: %j", (text) => {
    expect(api(text)).toMatchObject({ written: [], offered: [{ reason: "unplaced" }] });
  });

  test.each([
    "Existing invoices stay unchanged.",
    "Takes add, void, ...",
    "[Existing API](api.md) is kept.",
    "```js\nadd(id)\n...\n```",
  ])("is told from one that only looks so: %j", (text) => {
    expect(api(text)).toMatchObject({ written: ["API"], offered: [] });
  });
});

test("a reply that breaks off anywhere inside its block needs a repair, and keeps its sections", () => {
  for (let length = 1; length < asking.length - 1; length++) {
    const { fault, sections, questions } = readReply(
      `${two}\n\n\`\`\`agency-round\n${asking.slice(0, length)}`,
      2,
    );
    expect([fault, sections.length, questions]).toEqual([
      expect.stringMatching(/breaks off/),
      2,
      [],
    ]);
  }
  expect(readReply(`${two}\n\n${block(asking.slice(0, -1))}`, 2).fault).toBeUndefined();
});
