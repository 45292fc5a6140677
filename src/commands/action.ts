import type { FormValues, Reply } from '../channel/content.ts';
import type { Interaction } from '../channel/host.ts';
import type { Core } from '../core.ts';
import type { Settings } from '../settings/schema.ts';

/** Who acted and where, with the settings as they are at that moment. */
export type Caller = Interaction & { core: Core; settings: Settings };

export type ActionContext = Caller & { /** Present when a form was submitted. */ values?: FormValues };

/**
 * Handles a button or a form whose action is `verb:first:second`. Anyone may have sent it, so it checks their rights.
 * A `UserError` becomes the reply.
 */
export type Action = (context: ActionContext, parameters: string[]) => Promise<Reply>;
