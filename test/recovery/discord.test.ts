import { startFakeDiscord } from '../fakes/discord.ts';
import { crashContract } from './every-step.ts';

crashContract({ startPlatform: () => startFakeDiscord(), queue: 'redis' });
