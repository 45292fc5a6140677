import { z } from 'zod';
import { MAIN_BOT } from '../agent/bots.ts';
import type { Caller } from '../commands/action.ts';
import { botNames } from './changes/bots.ts';

export const botArgument = z.string().describe('The bot');
export const botOrMain = z.string().describe('By default, main').default(MAIN_BOT);

export const suggestBots = async ({ settings }: Caller): Promise<string[]> => botNames(settings);
