/** A failure that its reader can mend. The message is one or two sentences with the cause and the fix, and no secret. */
export class UserError extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
