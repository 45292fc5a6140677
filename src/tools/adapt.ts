import { messageOf } from '../support/errors.ts';
import { isObject, type JsonObject } from '../support/json.ts';
import type { Definition } from './definition.ts';
import { restoreNames } from './names.ts';
import { adaptSchema } from './schema.ts';
import type { Tool, ToolSummary } from './tool.ts';
import { createValidate } from './validate.ts';

export type Adapted = { inputSchema: JsonObject; check: Tool['check'] } | { setAside: string };

/** For the description and the schema together, before and after references are inlined. */
const MAX_DEFINITION_CHARS = 100_000;

/** The catalogue keeps a server's definitions until that server changes, so one server's changes cost no other's. */
const adaptations = new WeakMap<Definition, Adapted>();

/** Makes a server's definition fit for every provider, or says why it cannot be. */
export function adaptDefinition(definition: Definition): Adapted {
  const adapted = adaptations.get(definition) ?? adapt(definition);
  adaptations.set(definition, adapted);
  return adapted;
}

function adapt({ description, inputSchema }: Definition): Adapted {
  const checkSize = (schema: JsonObject) => {
    if (description.length + JSON.stringify(schema).length <= MAX_DEFINITION_CHARS) return;
    throw new Error(`with the description it is longer than ${MAX_DEFINITION_CHARS} characters`);
  };
  try {
    if (!isObject(inputSchema)) throw new Error('it is not a JSON Schema object');
    checkSize(inputSchema);
    const { schema, originals } = adaptSchema(inputSchema);
    checkSize(schema);
    const validate = createValidate(inputSchema);
    return {
      inputSchema: schema,
      check(input) {
        const args = originals.size > 0 ? (restoreNames(input, [schema], originals) as JsonObject) : input;
        const problem = validate(args);
        return problem === undefined ? { args } : { problem };
      },
    };
  } catch (error) {
    return { setAside: `Its schema cannot be used: ${messageOf(error)}.` };
  }
}

export function summarize(definition: Definition): ToolSummary {
  const { name, description, hints } = definition;
  const adapted = adaptDefinition(definition);
  return { name, description, hints, ...('setAside' in adapted && adapted) };
}
