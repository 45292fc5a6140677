/** A job normally gets to a nudged conversation within this time. After it, the sweep may. */
export const SOON = `now() + interval '1 second'`;

/**
 * The assignments that tell a conversation's lease holder, or else the sweep, that there is news. They go in the same
 * statement as the news itself, so that neither can be stored without the other.
 */
export const NUDGE = `nudges = "Conversation".nudges + 1, "wakeAt" = least("Conversation"."wakeAt", ${SOON})`;
