import type { FormValues, Reply } from '../channel/content.ts';
import type { Interaction } from '../channel/host.ts';
import type { Core } from '../core.ts';
import { UserError } from '../support/errors.ts';
import { replyTo } from './reply.ts';

export const runAction = (core: Core, request: Interaction & { action: string; values?: FormValues }): Promise<Reply> =>
  replyTo(core, request, (caller) => {
    const [verb = '', ...parameters] = request.action.split(':');
    const action = core.features.find(({ actions = {} }) => Object.hasOwn(actions, verb))?.actions?.[verb];
    if (!action) throw new UserError('This button no longer does anything.');
    return action({ ...caller, values: request.values }, parameters);
  });
