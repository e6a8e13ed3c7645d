// The few shapes that our JSON Schemas are made of.

export const DRAFT = "https://json-schema.org/draft/2020-12/schema";

export interface Schema {
  readonly type?: string | readonly string[];
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: boolean | Schema;
  readonly items?: Schema;
  /** What to say when a value fails this schema. Editors' JSON Schema support reads the same keyword. */
  readonly errorMessage?: string;
  readonly [keyword: string]: unknown;
}

export const text = (description: string): Schema => ({ type: "string", description });
export const flag = (description: string): Schema => ({ type: "boolean", description });
export const number = (description: string): Schema => ({ type: "number", description });
export const choice = (description: string, values: readonly unknown[]): Schema => ({
  description,
  enum: values,
});

export function list(description: string, items: Schema = { type: "string" }): Schema {
  return { type: "array", description, items };
}

export function map(description: string, properties: Record<string, Schema>, ...required: string[]): Schema {
  return { type: "object", description, properties, ...(required.length > 0 && { required }) };
}

export const closed = (schema: Schema): Schema => ({ ...schema, additionalProperties: false });

/** Keywords apply only to their own type, so a union needs no `oneOf` and a mistake gets one error. */
export const orText = (schema: Schema): Schema => ({
  ...schema,
  type: ["string", schema.type].flat().map(String),
});
