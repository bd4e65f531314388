import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { escapeRegExp } from '#shared/text.ts';

export interface Exchange {
  method: string;
  url: URL;
  sent: unknown;
  answer: unknown;
}

/**
 * Holds exchanges to an OpenAPI 3 description. It is stricter than a validator in one way and looser in another: a field
 * that is not described is a fault, and an answer may leave out the required fields that Belay does not read.
 */
export function describedBy(file: string, prefix: string) {
  const text = readFileSync(file, 'utf8');
  const description = file.endsWith('.json') ? JSON.parse(text) : parse(text);
  const resolve = (it) =>
    it?.$ref
      ? resolve(
          it.$ref
            .split('/')
            .slice(1)
            .reduce((at, key) => at[key], description),
        )
      : it;

  function faults(value, reference, at: string, whole: boolean): string[] {
    const schema = resolve(reference);
    if (value === null) return schema.nullable ? [] : [`${at} may not be null`];
    const choices = (schema.oneOf ?? schema.anyOf ?? schema.allOf)?.map((it) => faults(value, it, at, whole));
    if (choices && !schema.properties) return choices.toSorted((a, b) => a.length - b.length)[0];
    const type = Array.isArray(value)
      ? 'array'
      : Number.isInteger(value) && schema.type === 'integer'
        ? 'integer'
        : typeof value;
    if (schema.type && schema.type !== type) return [`${at} should be of type ${schema.type}`];
    if (schema.enum && !schema.enum.includes(value)) return [`${at} may not be ${value}`];
    if (type === 'array') return value.flatMap((item) => faults(item, schema.items, `${at}[]`, whole));
    if (type !== 'object' || !schema.properties) return [];
    return [
      ...(whole ? (schema.required ?? []) : []).flatMap((key) => (key in value ? [] : `${at}.${key} is missing`)),
      ...Object.entries(value).flatMap(([key, item]) =>
        schema.properties[key]
          ? faults(item, schema.properties[key], `${at}.${key}`, whole)
          : `${at}.${key} is not described`,
      ),
    ];
  }

  return ({ method, url, sent, answer }: Exchange): string[] => {
    const path = url.pathname.slice(prefix.length);
    const [template] = Object.keys(description.paths)
      .filter((it) => new RegExp(`^${escapeRegExp(it).replace(/\\{[\w-]+\\}/g, '[^/]+')}$`).test(path))
      .toSorted((a, b) => a.split('{').length - b.split('{').length);
    const operation = description.paths[template]?.[method.toLowerCase()];
    const at = `${method} ${template ?? path}`;
    if (!operation || operation.deprecated) return [`${at} is not described, or is deprecated`];
    const parameters = (operation.parameters ?? []).map(resolve).filter((it) => it.in === 'query');
    const query = Object.fromEntries(
      [...url.searchParams].map(([key, value]) => [key, /^\d+$/.test(value) ? Number(value) : value]),
    );
    const querySchema = {
      properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
      required: parameters.flatMap(({ name, required }) => (required ? name : [])),
    };
    const schemaOf = (it) => resolve(it)?.content?.['application/json']?.schema;
    const answered = schemaOf(operation.responses[method === 'POST' ? 201 : 200]);
    return [
      ...faults(query, querySchema, `${at} query`, true),
      ...(sent ? faults(sent, schemaOf(operation.requestBody), `${at} body`, true) : []),
      ...(typeof answer === 'object' && answered ? faults(answer, answered, `${at} answer`, false) : []),
    ];
  };
}
