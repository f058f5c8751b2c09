// The demo's interview. Whatever the idea, it asks what it would ask about gift cards.
import { INTERVIEW, roundReply } from "../sandbox/model.mjs";

const question = (id, text, ...options) => ({ id, text, options, suggested: options[0] });

export function scriptInterviewer(model) {
  const reply = (cue, content) =>
    model.script(cue, (request) => ({ ...roundReply(request, content(request)), pace: 20 }));

  reply(INTERVIEW, () => ({
    note: "This demo's model is scripted, so it cannot answer what you type.",
  }));
  reply("Interview me about", () => ({
    note: "This demo's model is scripted, so whatever your idea, it asks about gift cards.",
    sections: {
      Goal: "Shoppers can buy a gift card, and spend it in the cart.",
      Scope: "The web shop only. A card is a code with a balance in cents.",
    },
    questions: [
      question("who", "Who can buy a card?", "Any shopper", "Signed-in shoppers"),
      question("expiry", "When does a card expire?", "Never", "After two years"),
    ],
  }));
  reply("My answers to round", ({ prompt }) => ({
    note: "Your answers are in the spec. Edit it by hand if you like, and finish it when you are ready.",
    sections: {
      Decisions: [...prompt.matchAll(/^(.+)\n→ (.+)$/gm)]
        .map(([, asked, said]) => `- ${asked} ${said}`)
        .join("\n"),
    },
  }));
  reply("Ask me more questions", () => ({
    note: "This demo's model is scripted, and has no more questions.",
  }));
  reply("Finish the spec now", () => ({
    note: "That is the end of the demo's script. `npm start -- FOLDER` uses your own models.",
    sections: { Undecided: "Whether a card counts towards free shipping." },
  }));
}
