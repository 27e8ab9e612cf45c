// Form fields made from the JSON schema of an object.

import { h } from "./dom.js";
import { plain } from "./format.js";
import { field, prose } from "./parts.js";

/**
 * An optional field that is left empty is not sent, so that its default applies. Those that are required come first.
 * @param {Schema} schema @param {JsonObject} [values] What the fields start with.
 * @returns {{fields: HTMLElement[], read: () => JsonObject}}
 */
export function schemaFields(schema, values = {}) {
  const isOptional = (/** @type {string} */ name) => Number(!schema.required?.includes(name));
  const properties = Object.entries(schema.properties ?? {}).sort(([a], [b]) => isOptional(a) - isOptional(b));
  const inputs = properties.map(([name, own]) => {
    const { control, parse, format, note } = editor(resolved(own, schema));
    control.name = name;
    control.required = schema.required?.includes(name) ?? false;
    if (values[name] !== undefined && values[name] !== null) control.value = format(values[name]);
    if (own.default !== undefined && own.default !== null) control.setAttribute("placeholder", format(own.default));
    const hint = [own.description, note].filter(Boolean).join(" ");
    return { name, control, parse, element: field(control.required ? `${name} *` : name, control, hint && prose(hint)) };
  });
  const read = () => {
    const given = inputs.filter(({ control }) => control.value !== "").map(({ name, control, parse }) => {
      try {
        return [name, parse(control.value)];
      } catch {
        throw new Error(`\`${name}\` is not valid JSON`);
      }
    });
    return Object.fromEntries(given);
  };
  return { fields: inputs.map(({ element }) => element), read };
}

/** Looks through a reference, and through the choice between something and null. @param {Schema} schema @param {Schema} root @returns {Schema} */
function resolved(schema, root) {
  const others = (schema.anyOf ?? []).filter((choice) => choice.type !== "null");
  const only = others.length === 1 ? others[0] : schema;
  const target = root.$defs?.[only.$ref?.split("/").pop() ?? ""] ?? only;
  const types = [target.type ?? []].flat().filter((type) => type !== "null");
  return { ...target, type: types.length === 1 ? types[0] : undefined };
}

/**
 * @param {Schema} schema
 * @returns {{control: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement, parse: (text: string) => Json, format: (value: Json) => string, note?: string}}
 */
function editor({ type, items, enum: listed, oneOf }) {
  const json = { parse: JSON.parse, format: JSON.stringify };
  const constants = oneOf?.flatMap((choice) => choice.enum ?? choice.const ?? []);
  const options = type === "boolean" ? [true, false] : (listed ?? constants)?.filter((option) => option !== null);
  if (options?.length) {
    const rows = options.map((option) => h("option", { value: JSON.stringify(option) }, plain(option)));
    return { control: h("select", null, h("option", { value: "" }, "–"), rows), ...json };
  }
  if (type === "integer" || type === "number") {
    return { control: h("input", { type: "number", step: type === "integer" ? 1 : "any" }), parse: Number, format: String };
  }
  const control = h("textarea", { rows: 1, spellcheck: "false" });
  if (type === "string") return { control, parse: String, format: plain };
  if (type === "array" && items?.type === "string") {
    const parse = (/** @type {string} */ text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
    return { control, parse, format: (value) => [value].flat().map(plain).join("\n"), note: "One on each line." };
  }
  return { control, ...json, note: "As JSON." };
}
