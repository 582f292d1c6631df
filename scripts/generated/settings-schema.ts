import * as z from 'zod/mini';
import { settingsSchema } from '../../src/config/schema.ts';
import { unwrapped } from '../../src/config/values.ts';
import { settingAt } from './settings-table.ts';

type JsonSchema = z.core.JSONSchema.BaseSchema;

/** The tables and keys directly inside a table, by name; nothing for a value. */
function childrenOf(wrapped: z.core.$ZodType): [string, z.core.$ZodType][] | undefined {
  const schema = unwrapped(wrapped);
  if (schema instanceof z.ZodMiniRecord) return [['<name>', schema.def.valueType]];
  return schema instanceof z.ZodMiniObject ? Object.entries(schema.shape) : undefined;
}

/** Every key that holds a value, in dotted form. */
export function settingKeys(schema: z.core.$ZodType = settingsSchema, path: string[] = []): string[] {
  return (
    childrenOf(schema)?.flatMap(([name, inner]) => settingKeys(inner, [...path, name])) ?? [path.join('.')]
  );
}

export function settingsJsonSchema(): JsonSchema {
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Settings of agent-dashboard',
    ...convert(settingsSchema, []),
    description: 'settings.toml, or .ad.toml in a repository',
  };
}

function convert(schema: z.core.$ZodType, path: string[]): JsonSchema {
  const children = childrenOf(schema);
  if (!children) return convertValue(schema, path.join('.'));
  const converted = children.map(([name, inner]) => [name, convert(inner, [...path, name])] as const);
  const { '<name>': anyName, ...properties } = Object.fromEntries(converted);
  const description = `The table [${path.join('.')}]`;
  return anyName
    ? { description, type: 'object', additionalProperties: anyName }
    : { description, type: 'object', properties, additionalProperties: false };
}

function convertValue(schema: z.core.$ZodType, key: string): JsonSchema {
  const { description, value, otherwise } = settingAt(key);
  const sentence = description.replace(/\[([^\]]+)\]\([^)]+\)/g, '$1').replace(/\.?$/, '.');
  const { $schema: _, ...rules } = z.toJSONSchema(unwrapped(schema), {
    io: 'input',
    target: 'draft-7',
    // TOML's `inf` is a length to commitlint, but JSON cannot write it.
    override: ({ jsonSchema }) => {
      if (jsonSchema.anyOf) jsonSchema.anyOf = jsonSchema.anyOf.filter((option) => option.const !== Infinity);
    },
  });
  return {
    description: otherwise ? `${sentence} Default: ${otherwise}.` : sentence,
    default: value,
    ...rules,
  };
}
