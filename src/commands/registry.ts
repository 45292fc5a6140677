import { claim } from './claim.ts';
import type { Command } from './command.ts';
import { helpWith } from './help.ts';
import { run, tools } from './run.ts';
import { spaceCommands } from './space.ts';

/** Every command, in the order that help lists them. */
export const COMMANDS: Command[] = [helpWith(() => COMMANDS), tools, run, claim, ...spaceCommands];
