// A page with only the libraries that ours is built on. It draws the texts that it is sent as Markdown,
// in a virtual list that starts at its end, above a text box.
import MarkdownIt from "markdown-it";
import { h, render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Virtualizer } from "virtua";

const markdown = new MarkdownIt({ linkify: true, breaks: true });

const row = (text) =>
  h("div", { class: "markdown", dangerouslySetInnerHTML: { __html: markdown.render(text) } });

function Chat({ texts }) {
  const [scroller, box] = [useRef(), useRef()];
  useLayoutEffect(() => {
    box.current.focus();
    // As our page does, this saves the frame in which the list would draw its first rows.
    queueMicrotask(() => {
      scroller.current.scrollTop = scroller.current.scrollHeight;
      scroller.current.dispatchEvent(new Event("scroll"));
    });
  }, []);
  const style = "height: 85vh; overflow-y: auto";
  return [
    h("div", { ref: scroller, style }, h(Virtualizer, { data: texts }, row)),
    h("textarea", { ref: box }),
  ];
}

addEventListener("message", ({ data: texts }) =>
  render(h(Chat, { key: texts.at(-1), texts }), document.body),
);
