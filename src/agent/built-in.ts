import { z } from 'zod';
import type { ToolSettings } from '../settings/schema.ts';
import type { JsonObject } from '../support/json.ts';
import type { CallContext, Outcome, Tool } from '../tools/tool.ts';
import type { Run } from './run.ts';

/** A tool that Errand runs itself. */
export type BuiltIn = {
  id: string;
  status: string;
  /** Whether the bot has it at all. */
  isOn(run: Run): boolean;
  /** Whether the model is told of it for this step. */
  isUseful(run: Run): boolean;
  toolFor(run: Run): Tool;
};

type Definition<Input extends z.ZodObject> = Partial<Pick<BuiltIn, 'isOn' | 'isUseful'>> & {
  name: string;
  description: string | ((run: Run) => string);
  status: string;
  input: Input;
  /** By default it asks nobody, is safe to repeat, and is open wherever the bot is. */
  settings?: ToolSettings;
  call(input: z.output<Input>, run: Run, context: CallContext): Promise<Outcome>;
};

const HARMLESS: ToolSettings = { confirm: false, readOnly: true, community: true, withOutsiders: true };

export function builtIn<Input extends z.ZodObject>(definition: Definition<Input>): BuiltIn {
  const { name, description, status, input, call, isOn = () => true, isUseful = () => true } = definition;
  const id = `errand/${name}`;
  const { $schema: _draft, ...inputSchema } = z.toJSONSchema(input, { io: 'input' });
  const offerWith = (text: string) => ({ name, description: text, inputSchema: inputSchema as JsonObject });
  const fixedOffer = offerWith(String(description));
  const tool: Omit<Tool, 'call' | 'offer'> = {
    id,
    fingerprint: id,
    unreviewed: false,
    settings: { ...HARMLESS, status, ...definition.settings },
    check(args) {
      const { error } = input.safeParse(args);
      return error ? { problem: z.prettifyError(error) } : { args };
    },
  };
  return {
    id,
    status,
    isOn,
    isUseful,
    toolFor: (run) => ({
      ...tool,
      offer: typeof description === 'string' ? fixedOffer : offerWith(description(run)),
      call: (args, context) => call(input.parse(args), run, context),
    }),
  };
}
