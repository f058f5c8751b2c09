// Reads data that a model wrote, whatever the case of its keys and the shape of its values.
import { isFields } from "../../../base/storage/merge-row";
import { parseAlmostJson, yaml } from "../parsers";

export type Fields = Readonly<Record<string, unknown>>;

const labels = ["label", "text", "title", "name", "option", "value", "id"];

/** Throws if the text is neither almost JSON nor YAML. */
export function parseLoosely(source: string): unknown {
  const isYaml = /^\s*\w+:/.test(source) && !/,\s*$/m.test(source);
  // A model that writes Chinese or Japanese may put that language's comma between JSON values.
  const json = source.replace(/(?<=["}\]])[，、](?=\s*["{[])/g, ",");
  return isYaml ? yaml().parse(source, { logLevel: "error" }) : parseAlmostJson(json);
}

/** Whether it opens more brackets than it closes. `parseLoosely` closes them, and so hides a cut. */
export function isUnclosed(source: string): boolean {
  const bare = source.replace(/"(?:[^"\\\n]|\\.)*"/g, "");
  return bare.split(/[{[]/).length > bare.split(/[}\]]/).length;
}

export function field(fields: Fields, names: readonly string[]): unknown {
  const given = new Map(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value]));
  return names
    .map((name) => given.get(name))
    .find((value) => value !== undefined && value !== null);
}

export function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(textOf).join(", ");
  if (isFields(value)) return textOf(field(value, labels) ?? Object.values(value));
  return ["string", "number", "boolean"].includes(typeof value) ? String(value).trim() : "";
}

export function listOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return value === undefined || value === null || value === "" ? [] : [value];
}
